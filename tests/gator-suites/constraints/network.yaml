apiVersion: constraints.gatekeeper.sh/v1beta1
kind: ShowsRego
metadata: {name: c}
spec: {parameters: {network: 10.0.0.0}}
