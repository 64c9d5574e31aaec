apiVersion: v1
kind: Pod
metadata:
  name: web
  labels:
    example.com/proxy: enabled
spec:
  containers:
    - name: web
      image: registry.example.com/web:1.0
