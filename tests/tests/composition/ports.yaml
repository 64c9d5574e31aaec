apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: a-ports}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [services]}
  validations:
  - expression: "object.spec.ports.all(p, p.port != 22) || object.metadata.name == 'a-ports'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: a-ports}
spec: {policyName: a-ports, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: c-ports}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [services]}
  validations:
  - expression: "object.spec.ports.all(p, p.port != 22) || object.metadata.name == 'c-ports'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: c-ports}
spec: {policyName: c-ports, validationActions: [Deny]}
