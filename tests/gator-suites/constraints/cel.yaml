apiVersion: constraints.gatekeeper.sh/v1beta1
kind: ShowsCel
metadata: {name: c}
spec: {}
