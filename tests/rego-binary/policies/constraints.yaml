apiVersion: constraints.gatekeeper.sh/v1beta1
kind: NeedLabels
metadata: {name: owned}
spec:
  match: {kinds: [{apiGroups: [""], kinds: [ConfigMap]}]}
  parameters: {labels: [owner]}
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: OneHost
metadata: {name: hosts}
spec:
  match: {kinds: [{apiGroups: [networking.k8s.io], kinds: [Ingress]}]}
