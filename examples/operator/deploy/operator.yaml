# The operator's account, its params and its webhooks. Add a Deployment of your image under this account, a Service
# named `webhook` in front of it, and the CA of its certificate as each `caBundle`.
apiVersion: v1
kind: Namespace
metadata: {name: webapp-operator}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: webapp-operator, namespace: webapp-operator}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: webapp-operator}
data: {team: platform, maxReplicas: "5", registry: registry.example.com}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: webapp-operator}
rules:
  # For the reconciler.
  - {apiGroups: [example.com], resources: [webapps], verbs: [list, watch]}
  - {apiGroups: [example.com], resources: [webapps/status], verbs: [patch]}
  - {apiGroups: [apps], resources: [deployments], verbs: [create, list, patch, watch]}
  # For the policies: their params, namespaces and bindings.
  - {apiGroups: [""], resources: [configmaps], verbs: [list, watch]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list, watch]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings, validatingadmissionpolicybindings]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: webapp-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: webapp-operator}
subjects:
  - {kind: ServiceAccount, name: webapp-operator, namespace: webapp-operator}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: webapp-operator}
webhooks:
  - name: mutate.webapps.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: webhook, namespace: webapp-operator, path: /mutate}
    rules:
      - {apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [webapps]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: webapp-operator}
webhooks:
  - name: validate.webapps.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: webhook, namespace: webapp-operator, path: /validate}
    rules:
      - {apiGroups: [example.com], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [webapps]}
