namespace: production
resources:
  - ../base
images:
  - name: nginx
    newTag: "1.28"
patches:
  - path: replicas.yaml
