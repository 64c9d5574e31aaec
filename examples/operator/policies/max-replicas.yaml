apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: max-replicas
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules:
      - {apiGroups: [example.com], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [webapps]}
  variables:
    - name: limit
      expression: params.?data.?maxReplicas.orValue('1')
  validations:
    - expression: object.spec.replicas <= int(variables.limit)
      messageExpression: "'at most ' + string(variables.limit) + ' replicas are allowed'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: max-replicas
spec:
  policyName: max-replicas
  validationActions: [Deny]
  paramRef: {name: settings, namespace: webapp-operator, parameterNotFoundAction: Deny}
