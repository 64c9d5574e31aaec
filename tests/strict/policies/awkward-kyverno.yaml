# Its name is that of the other kind's too, and it makes three modules.
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: awkward.1--name}
spec:
  validationActions: [Deny, Audit]
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  variables: [{name: any name, expression: '1'}]
  validations:
    - expression: '!object.spec.?hostPID.orValue(false)'
      message: "object.spec.hostPID\nis set"
---
apiVersion: policies.kyverno.io/v1
kind: NamespacedValidatingPolicy
metadata: {name: awkward.1--name, namespace: self}
spec:
  evaluation: {admission: {enabled: false}, background: {enabled: false}}
  matchConstraints:
    resourceRules: [{resources: [pods]}]
