apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: seed2-0044
spec:
  policyName: seed2-0044
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: seed2-0317
spec:
  policyName: seed2-0317
  validationActions:
  - Deny
