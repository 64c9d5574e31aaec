apiVersion: v1
kind: Namespace
metadata:
  annotations: {}
  labels: {}
  name: n1
---
apiVersion: v1
kind: Namespace
metadata:
  finalizers: []
  labels:
    e: ''
    kubernetes.io/metadata.name: other
  name: n2
spec:
  finalizers:
  - a.b/c
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: w
rules:
- apiGroups:
  - ''
  resources:
  - configmaps
  verbs:
  - create
- apiGroups:
  - apps
  resources:
  - '*/scale'
  verbs:
  - get
- nonResourceURLs:
  - /x/*
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: w
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: w
subjects:
- kind: Group
  name: dev
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: d
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:auth-delegator
subjects:
- kind: ServiceAccount
  name: d
  namespace: n1
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: v
  namespace: n1
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: view
subjects:
- kind: ServiceAccount
  name: v
  namespace: n1
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: m
  namespace: n1
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: nope
subjects:
- kind: ServiceAccount
  name: m
  namespace: n1
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: m2
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: nope
subjects:
- kind: ServiceAccount
  name: m
  namespace: n1
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: ca
  namespace: n1
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cluster-admin
subjects:
- kind: ServiceAccount
  name: ca
  namespace: n1
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: av
  namespace: n1
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:aggregate-to-view
subjects:
- kind: ServiceAccount
  name: av
  namespace: n1
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: stock-delegator
spec:
  policyName: stock-delegator
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: stock-view
spec:
  policyName: stock-view
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: stock-agg
spec:
  policyName: stock-agg
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: stock-controller
spec:
  policyName: stock-controller
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: missing-role
spec:
  policyName: missing-role
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: ca
spec:
  policyName: ca
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: ca-path
spec:
  policyName: ca-path
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sa-version
spec:
  policyName: sa-version
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sa-oidc
spec:
  policyName: sa-oidc
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: path
spec:
  policyName: path
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: api-path
spec:
  policyName: api-path
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: scale
spec:
  policyName: scale
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: badlabel
spec:
  policyName: badlabel
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: badfield
spec:
  policyName: badfield
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: emptyverb
spec:
  policyName: emptyverb
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: masters
spec:
  policyName: masters
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: badsa
spec:
  policyName: badsa
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: az-eq
spec:
  policyName: az-eq
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: az-mc
spec:
  policyName: az-mc
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: az-var
spec:
  policyName: az-var
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: az-three
spec:
  policyName: az-three
  validationActions:
  - Deny
---
apiVersion: v1
kind: Secret
metadata:
  annotations: {}
  labels: {}
  name: p-secret
  namespace: n1
stringData:
  a: hi
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: p-secret
spec:
  paramRef:
    name: p-secret
    parameterNotFoundAction: Deny
  policyName: p-secret
  validationActions:
  - Deny
---
apiVersion: v1
data: {}
immutable: false
kind: ConfigMap
metadata:
  annotations: {}
  labels: {}
  name: p-empty
  namespace: n1
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: p-empty
spec:
  paramRef:
    name: p-empty
    parameterNotFoundAction: Deny
  policyName: p-empty
  validationActions:
  - Deny
---
apiVersion: v1
data:
  a: null
kind: ConfigMap
metadata:
  annotations: {}
  labels: {}
  name: p-null
  namespace: n1
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: p-null
spec:
  paramRef:
    name: p-null
    parameterNotFoundAction: Deny
  policyName: p-null
  validationActions:
  - Deny
---
apiVersion: v1
kind: LimitRange
metadata:
  annotations: {}
  labels: {}
  name: p-lr
  namespace: n1
spec:
  limits:
  - max:
      cpu: 0.5
    type: Container
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: p-lr
spec:
  paramRef:
    name: p-lr
    parameterNotFoundAction: Deny
  policyName: p-lr
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: ns1
spec:
  policyName: ns1
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: ns2
spec:
  policyName: ns2
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: ev-new
spec:
  policyName: ev-new
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: ev-old
spec:
  policyName: ev-old
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: var-limit
spec:
  policyName: var-limit
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: var-limit-or
spec:
  policyName: var-limit-or
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: var-limit-many
spec:
  policyName: var-limit-many
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: bytes-key
spec:
  policyName: bytes-key
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: bytes-set
spec:
  policyName: bytes-set
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: bytes-index
spec:
  policyName: bytes-index
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: bytes-in-obj
spec:
  policyName: bytes-in-obj
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: bytes-var
spec:
  policyName: bytes-var
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: aa
spec:
  policyName: aa
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: aa-long
spec:
  policyName: aa-long
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: aa-err
spec:
  policyName: aa-err
  validationActions:
  - Warn
  - Audit
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: aa-two
spec:
  policyName: aa-two
  validationActions:
  - Audit
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: aa-two-b
spec:
  policyName: aa-two
  validationActions:
  - Warn
