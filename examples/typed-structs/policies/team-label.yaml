apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: team-label
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [deployments]
  variables:
    - name: team
      expression: object.metadata.?labels.?team.orValue('')
  validations:
    - expression: variables.team.matches('^[a-z][a-z0-9-]*$')
      message: the label `team` must name the owning team, in lower case
    - expression: oldObject == null || oldObject.metadata.?labels.?team.orValue(variables.team) == variables.team
      message: the label `team` cannot change
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: team-label
spec:
  policyName: team-label
  validationActions: [Deny]
