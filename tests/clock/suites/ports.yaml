apiVersion: celadmit.dev/v1
kind: Suite
cluster:
- {apiVersion: v1, kind: ConfigMap, metadata: {name: tcp-services, namespace: ingress-nginx}, data: {"9000": "shop/web:80"}}
cases:
- name: taken
  object: {apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 9000}]}}
  expect: {message: "the port 9000 belongs to shop/web:80"}
- name: free
  object: {apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 9001}]}}
  expect: allow
