apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: no-admin-requests}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [certificates.k8s.io], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [certificatesigningrequests]}]
  validations: [{expression: "object.spec.?username.orValue('') != 'admin'", message: admin may not ask for certificates}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: no-admin-requests}
spec: {policyName: no-admin-requests, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: small-boxes}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [boxes]}]
  validations: [{expression: "object.spec.size <= 5", message: at most 5}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: small-boxes}
spec: {policyName: small-boxes, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: small-jars}
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules: [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [jars]}]
  validations: [{expression: "object.spec.size <= 5", message: at most 5}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: small-jars}
spec: {policyName: small-jars, validationActions: [Deny]}
