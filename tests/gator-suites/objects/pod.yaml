{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop}}
