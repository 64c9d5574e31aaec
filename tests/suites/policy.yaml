apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: scaling}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE, DELETE], resources: [deployments]}
  validations:
  - expression: request.operation != 'UPDATE' || object.spec.replicas >= oldObject.spec.replicas
    message: no scaling down
  - expression: request.operation != 'DELETE' || 'operators' in request.userInfo.groups
    messageExpression: request.userInfo.username + ' may not delete ' + oldObject.metadata.name
  - expression: "!has(namespaceObject.metadata.labels.frozen)"
    message: the namespace is frozen
  - expression: request.operation != 'DELETE' || oldObject.status.?readyReplicas.orValue(0) == 0
    message: it is still serving
  auditAnnotations:
  - {key: replicas, valueExpression: "object == null ? '' : string(object.spec.replicas)"}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: scaling}
spec: {policyName: scaling, validationActions: [Deny]}
