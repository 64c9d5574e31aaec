apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: autoscaler-param-v1}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE]
      resources: [configmaps]
  paramKind: {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler}
  auditAnnotations:
  - {key: params, valueExpression: 'params == null ? ''none'' : ''%s %s %s %s''.format([params.apiVersion, params.metadata.?annotations.orValue(''none''),
      params.?spec.orValue(''none''), params.?status.orValue(''none'')])'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: autoscaler-param-v2}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE]
      resources: [configmaps]
  paramKind: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler}
  auditAnnotations:
  - {key: params, valueExpression: 'params == null ? ''none'' : ''%s %s %s %s''.format([params.apiVersion, params.metadata.?annotations.orValue(''none''),
      params.?spec.orValue(''none''), params.?status.orValue(''none'')])'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: crate-param-v1}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE]
      resources: [configmaps]
  paramKind: {apiVersion: example.com/v1, kind: Crate}
  auditAnnotations:
  - {key: params, valueExpression: 'params == null ? ''none'' : ''%s %s %s %s''.format([params.apiVersion, params.metadata.?annotations.orValue(''none''),
      params.?spec.orValue(''none''), params.?status.orValue(''none'')])'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: crate-param-v2}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE]
      resources: [configmaps]
  paramKind: {apiVersion: example.com/v2, kind: Crate}
  auditAnnotations:
  - {key: params, valueExpression: 'params == null ? ''none'' : ''%s %s %s %s''.format([params.apiVersion, params.metadata.?annotations.orValue(''none''),
      params.?spec.orValue(''none''), params.?status.orValue(''none'')])'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: crate-param-v1beta1}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE]
      resources: [configmaps]
  paramKind: {apiVersion: example.com/v1beta1, kind: Crate}
  auditAnnotations:
  - {key: params, valueExpression: 'params == null ? ''none'' : ''%s %s %s %s''.format([params.apiVersion, params.metadata.?annotations.orValue(''none''),
      params.?spec.orValue(''none''), params.?status.orValue(''none'')])'}
