apiVersion: constraints.gatekeeper.sh/v1beta1
kind: ExpiryDate
metadata:
  name: second
