apiVersion: v1
kind: ConfigMap
metadata:
  name: a
  annotations:
    expires: "2099-01-01T00:00:00Z"
