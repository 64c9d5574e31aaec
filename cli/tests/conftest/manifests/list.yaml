apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Pod, metadata: {name: item}, spec: {containers: [{name: c, image: "c:latest"}]}}
