apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pools.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Pool, plural: pools}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: Some workers.
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-validations: [{rule: self.min <= self.max, message: min is over max, fieldPath: .min}]
              properties:
                min: {type: integer, default: 1}
                max: {type: integer, default: 5, maximum: 10}
