apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: memory-limits
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [deployments]
  variables:
    - name: unbounded
      expression: >-
        object.spec.template.spec.containers.filter(c,
          !c.?resources.?limits.?memory.hasValue() ||
          quantity(c.resources.limits.memory).isGreaterThan(quantity('2Gi')))
  validations:
    - expression: size(variables.unbounded) == 0
      messageExpression: "'set a memory limit of at most 2Gi on: ' + variables.unbounded.map(c, string(c.name)).join(', ')"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: memory-limits
spec:
  policyName: memory-limits
  validationActions: [Deny]
