apiVersion: example.com/v1beta1
kind: Crate
metadata: {name: limits}
spec:
  size: 3
  note: null
  mode: strict
  free:
    a: {kept: 2, lost: 3}
    b: {}
  parts:
  - {name: lid, weight: 2}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: crate-param-v1beta1}
spec:
  policyName: crate-param-v1beta1
  validationActions: [Deny]
  paramRef: {name: limits, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: crate-param-v1}
spec:
  policyName: crate-param-v1
  validationActions: [Deny]
  paramRef: {name: limits, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: crate-param-v2}
spec:
  policyName: crate-param-v2
  validationActions: [Deny]
  paramRef: {name: limits, parameterNotFoundAction: Allow}
