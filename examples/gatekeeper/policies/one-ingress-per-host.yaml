apiVersion: constraints.gatekeeper.sh/v1beta1
kind: ExclusiveHosts
metadata:
  name: one-ingress-per-host
spec:
  match:
    kinds:
      - apiGroups: [networking.k8s.io]
        kinds: [Ingress]
