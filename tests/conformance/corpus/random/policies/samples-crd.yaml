apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: samples.random.example.com
spec:
  group: random.example.com
  scope: Cluster
  names:
    plural: samples
    singular: sample
    kind: Sample
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
