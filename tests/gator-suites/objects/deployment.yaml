apiVersion: apps/v1
kind: Deployment
metadata: {name: Web, namespace: shop}
spec: {template: {metadata: {labels: {app: web}}, spec: {}}}
