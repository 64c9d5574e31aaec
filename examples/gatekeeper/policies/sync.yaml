# `serve` watches these kinds for data.inventory, and `manifests` grants it the right to.
apiVersion: config.gatekeeper.sh/v1alpha1
kind: Config
metadata:
  name: config
  namespace: gatekeeper-system
spec:
  sync:
    syncOnly:
      - group: networking.k8s.io
        version: v1
        kind: Ingress
