# The policy says what must hold, and of which resources.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: "NAME"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [deployments]
  validations:
    - expression: object.spec.replicas >= 2
      messageExpression: "'needs at least 2 replicas, and has ' + string(object.spec.replicas)"
---
# The binding puts the policy in force. Its actions are Deny, Warn and Audit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: "NAME"
spec:
  policyName: "NAME"
  validationActions: [Deny]
