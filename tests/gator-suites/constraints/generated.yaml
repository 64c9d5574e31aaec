apiVersion: constraints.gatekeeper.sh/v1beta1
kind: ShowsRego
metadata: {name: c}
spec: {match: {source: Generated}}
