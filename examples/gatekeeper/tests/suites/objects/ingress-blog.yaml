apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web
  namespace: blog
spec:
  rules:
    - host: www.example.com
