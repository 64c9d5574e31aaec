apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: autoscaler-v1}
spec:
  policyName: autoscaler-v1
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: autoscaler-v2}
spec:
  policyName: autoscaler-v2
  validationActions: [Deny]
