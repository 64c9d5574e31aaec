apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: echo}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: ["*"], resources: [pods, pods/status, pods/exec]}
  validations:
  - expression: request.name != 'echo'
    reason: Forbidden
    messageExpression: >-
      [request.operation, request.?subResource.orValue('-'), request.requestKind.kind, request.userInfo.username,
      request.userInfo.extra['scopes'][0], string(request.dryRun), string(request.options.kind),
      object == null ? '-' : string(has(object.metadata)), oldObject == null ? '-' : string(oldObject.spec.nodeName)].join(' ')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: echo}
spec: {policyName: echo, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: advice}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  matchConditions:
  - {name: named, expression: request.name == 'advised'}
  validations:
  - {expression: "false", message: 'say "when"'}
  auditAnnotations:
  - {key: node, valueExpression: string(object.spec.nodeName)}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: advice}
spec: {policyName: advice, validationActions: [Warn]}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: team}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [widgets]}
  reinvocationPolicy: Never
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: >-
        [JSONPatch{op: 'add', path: '/metadata/labels', value: {'team': 'shop'}},
        JSONPatch{op: 'replace', path: '/spec/parts/0/size', value: 2}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: team}
spec: {policyName: team}
