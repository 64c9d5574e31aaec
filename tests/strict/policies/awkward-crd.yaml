# Rules that strain the generated code: escapes, names that Rust reserves, constants, and text that would end a comment.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: crds.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Crd, plural: crds}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            namespace: {type: string, maxLength: 9}
            a/b: {type: array, maxItems: 9, items: {type: integer}}
          x-kubernetes-validations:
            - rule: "true"
            - rule: self.namespace == self.__namespace__
              messageExpression: "'``` */'"
            - rule: self.a__slash__b.all(crd, self.a__slash__b.exists_one(self, self == crd))
              messageExpression: "'repeated in ' + self.namespace"
            - {rule: "!oldSelf.hasValue()", optionalOldSelf: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: plains.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Plain, plural: plains}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
