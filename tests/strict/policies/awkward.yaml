# Expressions that invite a lint: unused and repeated names, Rust's keywords, and constants that Clippy knows.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: awkward.1--name}
spec:
  paramKind: {apiVersion: v1, kind: Secret}
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
  variables:
    - {name: unused, expression: "[1].all(x, object.metadata.name.size() > x)"}
    - {name: twice, expression: "1"}
    - {name: twice, expression: "3.14159"}
  validations:
    - expression: "true"
    - expression: "[1].all(self, [2].all(self, [3].exists(cx, self > 1))) && [1].all(camelCase, value, true)"
    - expression: "[1].all(variable_2, variables.twice > 3.0) && optional.none() == optional.none()"
    - expression: "object.?data.optMap(unread, 1).orValue(1) == 1 && !(object.kind in ['a', 'a'])"
    - expression: "object.?Kind.orValue('') == '' && object.?metadata.?labels[?'1'].orValue('') == ''"
    - expression: "params.data.word != object.metadata.name"
      message: the name is secret
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: awkward}
spec:
  policyName: awkward.1--name
  validationActions: [Deny]
  paramRef: {name: word, namespace: default, parameterNotFoundAction: Deny}
---
apiVersion: v1
kind: Secret
metadata: {name: word, namespace: default}
data: {word: c3dvcmRmaXNo}
