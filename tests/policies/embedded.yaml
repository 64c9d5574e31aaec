apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: exact}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [services]}]
  paramKind: {apiVersion: example.com/v1, kind: Sample}
  validations:
  - expression: type(params.least) == int && params.least == -9223372036854775807
  - expression: type(params.large) == double && params.large == 1e300 && params.tenth == 0.1
  - expression: params.text == '"\\<&\n\u0000\u202e\u2028é😀' && size(params.text) == 10
  - expression: params.nested == [dyn([]), dyn({}), dyn(null), dyn(true)]
  - {expression: 'false', message: evaluated}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: exact}
spec:
  policyName: exact
  validationActions: [Warn]
  paramRef: {name: sample, parameterNotFoundAction: Deny}
---
apiVersion: example.com/v1
kind: Sample
metadata: {name: sample}
least: -9223372036854775807
large: 1.0e+300
tenth: 0.1
text: "\"\\<&\n\0\u202e\u2028é😀"
nested: [[], {}, null, true]
