apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: autoscaler-v1}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [autoscaling]
      apiVersions: [v1]
      operations: ['*']
      resources: [horizontalpodautoscalers, horizontalpodautoscalers/status]
  auditAnnotations:
  - {key: object, valueExpression: 'object == null ? ''none'' : ''%s %s %s %s''.format([object.apiVersion, object.metadata.?annotations.orValue(''none''),
      object.?spec.orValue(''none''), object.?status.orValue(''none'')])'}
  - {key: old, valueExpression: 'oldObject == null ? ''none'' : ''%s %s %s %s''.format([oldObject.apiVersion, oldObject.metadata.?annotations.orValue(''none''),
      oldObject.?spec.orValue(''none''), oldObject.?status.orValue(''none'')])'}
  - {key: request, valueExpression: request.kind.version + ' ' + request.resource.version + ' ' + request.requestKind.version}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: autoscaler-v2}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [autoscaling]
      apiVersions: [v2]
      operations: ['*']
      resources: [horizontalpodautoscalers, horizontalpodautoscalers/status]
  auditAnnotations:
  - {key: object, valueExpression: 'object == null ? ''none'' : ''%s %s %s %s''.format([object.apiVersion, object.metadata.?annotations.orValue(''none''),
      object.?spec.orValue(''none''), object.?status.orValue(''none'')])'}
  - {key: old, valueExpression: 'oldObject == null ? ''none'' : ''%s %s %s %s''.format([oldObject.apiVersion, oldObject.metadata.?annotations.orValue(''none''),
      oldObject.?spec.orValue(''none''), oldObject.?status.orValue(''none'')])'}
  - {key: request, valueExpression: request.kind.version + ' ' + request.resource.version + ' ' + request.requestKind.version}
