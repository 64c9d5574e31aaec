apiVersion: constraints.gatekeeper.sh/v1beta1
kind: RequiredLabels
metadata:
  name: deployments-have-a-team
spec:
  match:
    kinds:
      - apiGroups: [apps]
        kinds: [Deployment]
  parameters:
    keys: [team]
