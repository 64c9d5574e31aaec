apiVersion: constraints.gatekeeper.sh/v1beta1
kind: ShowsRego
metadata: {name: c, labels: {a: "not a label"}}
spec: {enforcementAction: block}
