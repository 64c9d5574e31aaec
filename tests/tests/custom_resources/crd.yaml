apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Queue, plural: queues}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                workers: {type: integer, minimum: 1}
                max-workers: {type: integer, default: 8}
                region:
                  type: string
                  maxLength: 20
                  x-kubernetes-validations:
                    - {rule: self == oldSelf, message: the region cannot change}
              x-kubernetes-validations:
                - rule: self.workers <= self.max__dash__workers
                  messageExpression: "'at most %d workers'.format([self.max__dash__workers])"
                  fieldPath: .workers
