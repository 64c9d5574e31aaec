apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: trusted-registries
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [pods]
  paramKind:
    apiVersion: v1
    kind: ConfigMap
  variables:
    - name: containers
      expression: object.spec.containers + object.spec.?initContainers.orValue([])
    - name: untrusted
      expression: >-
        variables.containers.filter(c,
          !params.?data.?registries.orValue('').split(',').exists(registry,
            registry != '' && c.image.startsWith(registry + '/')))
  validations:
    - expression: size(variables.untrusted) == 0
      messageExpression: "'untrusted images: ' + variables.untrusted.map(c, string(c.image)).join(', ')"
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: trusted-registries
spec:
  policyName: trusted-registries
  validationActions: [Deny]
  paramRef:
    name: trusted-registries
    namespace: policy
    parameterNotFoundAction: Deny
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: trusted-registries
  namespace: policy
data:
  registries: registry.example.com,registry.k8s.io
