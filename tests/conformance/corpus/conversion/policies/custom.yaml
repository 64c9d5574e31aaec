apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: crate-v1beta1}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v1beta1]
      operations: ['*']
      resources: [crates, crates/status]
  auditAnnotations:
  - {key: object, valueExpression: 'object == null ? ''none'' : ''%s %s %s %s''.format([object.apiVersion, object.metadata.?annotations.orValue(''none''),
      object.?spec.orValue(''none''), object.?status.orValue(''none'')])'}
  - {key: old, valueExpression: 'oldObject == null ? ''none'' : ''%s %s %s %s''.format([oldObject.apiVersion, oldObject.metadata.?annotations.orValue(''none''),
      oldObject.?spec.orValue(''none''), oldObject.?status.orValue(''none'')])'}
  - {key: request, valueExpression: request.kind.version + ' ' + request.resource.version + ' ' + request.requestKind.version}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: crate-v1}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v1]
      operations: ['*']
      resources: [crates, crates/status]
  auditAnnotations:
  - {key: object, valueExpression: 'object == null ? ''none'' : ''%s %s %s %s''.format([object.apiVersion, object.metadata.?annotations.orValue(''none''),
      object.?spec.orValue(''none''), object.?status.orValue(''none'')])'}
  - {key: old, valueExpression: 'oldObject == null ? ''none'' : ''%s %s %s %s''.format([oldObject.apiVersion, oldObject.metadata.?annotations.orValue(''none''),
      oldObject.?spec.orValue(''none''), oldObject.?status.orValue(''none'')])'}
  - {key: request, valueExpression: request.kind.version + ' ' + request.resource.version + ' ' + request.requestKind.version}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: crate-v2}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v2]
      operations: ['*']
      resources: [crates, crates/status]
  auditAnnotations:
  - {key: object, valueExpression: 'object == null ? ''none'' : ''%s %s %s %s''.format([object.apiVersion, object.metadata.?annotations.orValue(''none''),
      object.?spec.orValue(''none''), object.?status.orValue(''none'')])'}
  - {key: old, valueExpression: 'oldObject == null ? ''none'' : ''%s %s %s %s''.format([oldObject.apiVersion, oldObject.metadata.?annotations.orValue(''none''),
      oldObject.?spec.orValue(''none''), oldObject.?status.orValue(''none'')])'}
  - {key: request, valueExpression: request.kind.version + ' ' + request.resource.version + ' ' + request.requestKind.version}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: crate-v1alpha1}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v1alpha1]
      operations: ['*']
      resources: [crates, crates/status]
  auditAnnotations:
  - {key: object, valueExpression: 'object == null ? ''none'' : ''%s %s %s %s''.format([object.apiVersion, object.metadata.?annotations.orValue(''none''),
      object.?spec.orValue(''none''), object.?status.orValue(''none'')])'}
  - {key: old, valueExpression: 'oldObject == null ? ''none'' : ''%s %s %s %s''.format([oldObject.apiVersion, oldObject.metadata.?annotations.orValue(''none''),
      oldObject.?spec.orValue(''none''), oldObject.?status.orValue(''none'')])'}
  - {key: request, valueExpression: request.kind.version + ' ' + request.resource.version + ' ' + request.requestKind.version}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: crate-v2-or-v1}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v2, v1]
      operations: ['*']
      resources: [crates]
  auditAnnotations:
  - {key: request, valueExpression: request.kind.version + ' ' + request.resource.version + ' ' + request.requestKind.version}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: crate-but-v2}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: ['*']
      operations: ['*']
      resources: [crates]
    excludeResourceRules:
    - apiGroups: [example.com]
      apiVersions: [v2]
      operations: ['*']
      resources: [crates]
  auditAnnotations:
  - {key: request, valueExpression: request.kind.version + ' ' + request.resource.version + ' ' + request.requestKind.version}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: barrel-v1}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v1]
      operations: ['*']
      resources: [barrels]
  auditAnnotations:
  - {key: object, valueExpression: 'object == null ? ''none'' : ''%s %s %s %s''.format([object.apiVersion, object.metadata.?annotations.orValue(''none''),
      object.?spec.orValue(''none''), object.?status.orValue(''none'')])'}
  - {key: old, valueExpression: 'oldObject == null ? ''none'' : ''%s %s %s %s''.format([oldObject.apiVersion, oldObject.metadata.?annotations.orValue(''none''),
      oldObject.?spec.orValue(''none''), oldObject.?status.orValue(''none'')])'}
  - {key: request, valueExpression: request.kind.version + ' ' + request.resource.version + ' ' + request.requestKind.version}
