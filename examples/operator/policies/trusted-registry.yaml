# No webhook is registered for Deployments. The reconciler holds its own to this policy.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: trusted-registry
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}
  variables:
    - name: registry
      expression: params.?data.?registry.orValue('')
  validations:
    - expression: object.spec.template.spec.containers.all(c, c.?image.orValue('').startsWith(variables.registry + '/'))
      messageExpression: "'images must come from ' + string(variables.registry)"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: trusted-registry
spec:
  policyName: trusted-registry
  validationActions: [Deny]
  paramRef: {name: settings, namespace: webapp-operator, parameterNotFoundAction: Deny}
