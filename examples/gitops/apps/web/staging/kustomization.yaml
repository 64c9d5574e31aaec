namespace: staging
resources:
  - ../base
images:
  - name: nginx
    newTag: "1.29"
