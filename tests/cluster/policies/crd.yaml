apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: limits.tests.example.com
spec:
  group: tests.example.com
  names: {kind: Limit, plural: limits}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [max]
          properties:
            max: {type: integer}
