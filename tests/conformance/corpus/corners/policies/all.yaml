apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: stock-delegator
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - stock-delegator
      resources:
      - configmaps
  validations:
  - expression: '[authorizer.serviceAccount(''n1'',''d'').group(''authentication.k8s.io'').resource(''tokenreviews'').check(''create'')].all(d,
      {''k'':true}[string(d.allowed())+''|''+d.reason()+''|''+string(d.errored())+''|''+d.error()])'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: stock-view
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - stock-view
      resources:
      - configmaps
  validations:
  - expression: '[authorizer.serviceAccount(''n1'',''v'').group('''').resource(''pods'').namespace(''n1'').check(''delete'')].all(d,
      {''k'':true}[string(d.allowed())+''|''+d.reason()+''|''+string(d.errored())+''|''+d.error()])'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: stock-agg
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - stock-agg
      resources:
      - configmaps
  validations:
  - expression: '[authorizer.serviceAccount(''n1'',''av'').group('''').resource(''pods'').namespace(''n1'').check(''get'')].all(d,
      {''k'':true}[string(d.allowed())+''|''+d.reason()+''|''+string(d.errored())+''|''+d.error()])'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: stock-controller
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - stock-controller
      resources:
      - configmaps
  validations:
  - expression: '[authorizer.serviceAccount(''kube-system'',''replicaset-controller'').group('''').resource(''pods'').namespace(''n1'').check(''create'')].all(d,
      {''k'':true}[string(d.allowed())+''|''+d.reason()+''|''+string(d.errored())+''|''+d.error()])'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: missing-role
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - missing-role
      resources:
      - configmaps
  validations:
  - expression: '[authorizer.serviceAccount(''n1'',''m'').group('''').resource(''pods'').namespace(''n1'').check(''get'')].all(d,
      {''k'':true}[string(d.allowed())+''|''+d.reason()+''|''+string(d.errored())+''|''+d.error()])'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: ca
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - ca
      resources:
      - configmaps
  validations:
  - expression: '[authorizer.serviceAccount(''n1'',''ca'').group('''').resource(''pods'').namespace(''n1'').check(''get'')].all(d,
      {''k'':true}[string(d.allowed())+''|''+d.reason()+''|''+string(d.errored())+''|''+d.error()])'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: ca-path
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - ca-path
      resources:
      - configmaps
  validations:
  - expression: '[authorizer.serviceAccount(''n1'',''ca'').path(''/x'').check(''get'')].all(d,
      {''k'':true}[string(d.allowed())+''|''+d.reason()+''|''+string(d.errored())+''|''+d.error()])'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sa-version
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - sa-version
      resources:
      - configmaps
  validations:
  - expression: '[authorizer.serviceAccount(''n1'',''z'').path(''/version'').check(''get'')].all(d,
      {''k'':true}[string(d.allowed())+''|''+d.reason()+''|''+string(d.errored())+''|''+d.error()])'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sa-oidc
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - sa-oidc
      resources:
      - configmaps
  validations:
  - expression: '[authorizer.serviceAccount(''n1'',''z'').path(''/openid/v1/jwks'').check(''get'')].all(d,
      {''k'':true}[string(d.allowed())+''|''+d.reason()+''|''+string(d.errored())+''|''+d.error()])'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: path
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - path
      resources:
      - configmaps
  validations:
  - expression: '[authorizer.path(''/x/'').check(''get'')].all(d, {''k'':true}[string(d.allowed())+''|''+d.reason()+''|''+string(d.errored())+''|''+d.error()])'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: api-path
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - api-path
      resources:
      - configmaps
  validations:
  - expression: '[authorizer.path(''/apis/x'').check(''get'')].all(d, {''k'':true}[string(d.allowed())+''|''+d.reason()+''|''+string(d.errored())+''|''+d.error()])'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: scale
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - scale
      resources:
      - configmaps
  validations:
  - expression: '[authorizer.group(''apps'').resource(''d'').subresource(''scale'').check(''get'')].all(d,
      {''k'':true}[string(d.allowed())+''|''+d.reason()+''|''+string(d.errored())+''|''+d.error()])'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: badlabel
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - badlabel
      resources:
      - configmaps
  validations:
  - expression: '[authorizer.requestResource.labelSelector(''a in ('').check(''create'')].all(d,
      {''k'':true}[string(d.allowed())+''|''+d.reason()+''|''+string(d.errored())+''|''+d.error()])'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: badfield
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - badfield
      resources:
      - configmaps
  validations:
  - expression: '[authorizer.requestResource.fieldSelector(''a'').check(''create'')].all(d,
      {''k'':true}[string(d.allowed())+''|''+d.reason()+''|''+string(d.errored())+''|''+d.error()])'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: emptyverb
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - emptyverb
      resources:
      - configmaps
  validations:
  - expression: '[authorizer.requestResource.check('''')].all(d, {''k'':true}[string(d.allowed())+''|''+d.reason()+''|''+string(d.errored())+''|''+d.error()])'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: masters
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - masters
      resources:
      - configmaps
  validations:
  - expression: '[authorizer.path(''/q'').check('''')].all(d, {''k'':true}[string(d.allowed())+''|''+d.reason()+''|''+string(d.errored())+''|''+d.error()])'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: badsa
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - badsa
      resources:
      - configmaps
  validations:
  - expression: '[authorizer.serviceAccount(''B'',''A'').path(''/x'').check(''get'')].all(d,
      {''k'':true}[string(d.allowed())+''|''+d.reason()+''|''+string(d.errored())+''|''+d.error()])'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: az-eq
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - az-eq
      resources:
      - configmaps
  validations:
  - expression: authorizer.path('/a') == authorizer.path('/a')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: az-mc
spec:
  matchConditions:
  - expression: authorizer.requestResource.check('create').allowed()
    name: m
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - az-mc
      resources:
      - configmaps
  validations:
  - expression: 'false'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: az-var
spec:
  auditAnnotations:
  - key: k
    valueExpression: '''a'''
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - az-var
      resources:
      - configmaps
  validations:
  - expression: variables.r == ''
    messageExpression: '''r ''+variables.r'
  variables:
  - expression: authorizer.requestResource.check('create').reason()
    name: r
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: az-three
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - az-three
      resources:
      - configmaps
  validations:
  - expression: '[''a'',''b'',''c''].all(v,!authorizer.path(''/z'').check(v).allowed())'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: p-secret
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - p-secret
      resources:
      - configmaps
  paramKind:
    apiVersion: v1
    kind: Secret
  validations:
  - expression: 'false'
    messageExpression: '''params.stringData=''+string(has(params.stringData))+'' ''+''params.data=''+string(has(params.data))+''
      ''+''params.type=''+string(has(params.type))+'' ''+''params.metadata.labels=''+string(has(params.metadata.labels))+''
      ''+''params.kind=''+string(has(params.kind))+'' ''+string(params.?data.?a.orValue(''none''))'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: p-empty
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - p-empty
      resources:
      - configmaps
  paramKind:
    apiVersion: v1
    kind: ConfigMap
  validations:
  - expression: 'false'
    messageExpression: '''params.data=''+string(has(params.data))+'' ''+''params.binaryData=''+string(has(params.binaryData))+''
      ''+''params.metadata.annotations=''+string(has(params.metadata.annotations))+''
      ''+''params.metadata.uid=''+string(has(params.metadata.uid))+'' ''+''params.metadata.creationTimestamp=''+string(has(params.metadata.creationTimestamp))+''
      ''+''params.metadata.resourceVersion=''+string(has(params.metadata.resourceVersion))+''
      ''+''params.apiVersion=''+string(has(params.apiVersion))+'' ''+''params.immutable=''+string(has(params.immutable))'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: p-null
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - p-null
      resources:
      - configmaps
  paramKind:
    apiVersion: v1
    kind: ConfigMap
  validations:
  - expression: 'false'
    messageExpression: string(has(params.data.a))+string(params.data.a == '')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: p-lr
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - p-lr
      resources:
      - configmaps
  paramKind:
    apiVersion: v1
    kind: LimitRange
  validations:
  - expression: 'false'
    messageExpression: string(params.spec.limits[0].max.cpu)+string(has(params.spec.limits[0].default))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: ns1
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - ns1
      resources:
      - configmaps
  validations:
  - expression: 'false'
    messageExpression: '''namespaceObject.metadata.annotations=''+string(has(namespaceObject.metadata.annotations))+''
      ''+''namespaceObject.spec.finalizers=''+string(has(namespaceObject.spec.finalizers))+''
      ''+''namespaceObject.status.phase=''+string(has(namespaceObject.status.phase))+''
      ''+''dyn(namespaceObject).kind=''+string(has(dyn(namespaceObject).kind))+''
      ''+''dyn(namespaceObject.metadata).uid=''+string(has(dyn(namespaceObject.metadata).uid))+''
      ''+''dyn(namespaceObject.metadata).managedFields=''+string(has(dyn(namespaceObject.metadata).managedFields))+''
      ''+''namespaceObject.metadata.generation=''+string(has(namespaceObject.metadata.generation))'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: ns2
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - ns2
      resources:
      - configmaps
  validations:
  - expression: 'false'
    messageExpression: namespaceObject.metadata.labels['kubernetes.io/metadata.name']+'
      '+namespaceObject.spec.finalizers.join(',')+string(has(namespaceObject.metadata.finalizers))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: ev-new
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - ev-new
      resources:
      - events
  validations:
  - expression: 'false'
    messageExpression: request.kind.group+'|'+request.requestKind.group+'|'+'object.note='+string(has(object.note))+'
      '+'object.message='+string(has(object.message))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: ev-old
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - events.k8s.io
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - ev-old
      resources:
      - events
  validations:
  - expression: 'false'
    messageExpression: request.kind.group+'|'+request.requestKind.group+'|'+'object.note='+string(has(object.note))+'
      '+'object.message='+string(has(object.message))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: var-limit
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - var-limit
      resources:
      - configmaps
  validations:
  - expression: variables.big
  variables:
  - expression: '[''a'',''b'',''c''].all(v,!authorizer.path(''/z'').check(v).allowed())'
    name: big
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: var-limit-or
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - var-limit-or
      resources:
      - configmaps
  validations:
  - expression: variables.big || true
  - expression: 'false'
    message: second
  variables:
  - expression: '[''a'',''b'',''c''].all(v,!authorizer.path(''/z'').check(v).allowed())'
    name: big
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: var-limit-many
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - var-limit-many
      resources:
      - configmaps
  validations:
  - expression: variables.b0 || true
  - expression: variables.b1 || true
  - expression: variables.b2 || true
  - expression: variables.b3 || true
  - expression: variables.b4 || true
  - expression: variables.b5 || true
  - expression: variables.b6 || true
  - expression: variables.b7 || true
  - expression: variables.b8 || true
  - expression: variables.b9 || true
  variables:
  - expression: '[''a'',''b'',''c''].all(v,!authorizer.path(''/z'').check(v).allowed())'
    name: b0
  - expression: '[''a'',''b'',''c''].all(v,!authorizer.path(''/z'').check(v).allowed())'
    name: b1
  - expression: '[''a'',''b'',''c''].all(v,!authorizer.path(''/z'').check(v).allowed())'
    name: b2
  - expression: '[''a'',''b'',''c''].all(v,!authorizer.path(''/z'').check(v).allowed())'
    name: b3
  - expression: '[''a'',''b'',''c''].all(v,!authorizer.path(''/z'').check(v).allowed())'
    name: b4
  - expression: '[''a'',''b'',''c''].all(v,!authorizer.path(''/z'').check(v).allowed())'
    name: b5
  - expression: '[''a'',''b'',''c''].all(v,!authorizer.path(''/z'').check(v).allowed())'
    name: b6
  - expression: '[''a'',''b'',''c''].all(v,!authorizer.path(''/z'').check(v).allowed())'
    name: b7
  - expression: '[''a'',''b'',''c''].all(v,!authorizer.path(''/z'').check(v).allowed())'
    name: b8
  - expression: '[''a'',''b'',''c''].all(v,!authorizer.path(''/z'').check(v).allowed())'
    name: b9
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: bytes-key
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - bytes-key
      resources:
      - configmaps
  validations:
  - expression: '{dyn(bytes(object.data.a)):1}.size()==1 || true'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: bytes-set
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - bytes-set
      resources:
      - configmaps
  validations:
  - expression: dyn(bytes(object.data.a)) in ['a','b'] || true
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: bytes-index
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - bytes-index
      resources:
      - configmaps
  validations:
  - expression: '{''a'':true}[dyn(bytes(object.data.a))] || true'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: bytes-in-obj
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - bytes-in-obj
      resources:
      - configmaps
  validations:
  - expression: bytes(object.data.a) in object.data
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: bytes-var
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - bytes-var
      resources:
      - configmaps
  validations:
  - expression: variables.p || true
  variables:
  - expression: dyn(bytes(object.data.a)) in ['a','b']
    name: p
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: aa
spec:
  auditAnnotations:
  - key: k0
    valueExpression: '''  x \n'''
  - key: k1
    valueExpression: '''  '''
  - key: k2
    valueExpression: 'null'
  - key: k3
    valueExpression: '''a\nb<'''
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - aa
      resources:
      - configmaps
  validations:
  - expression: 'true'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: aa-long
spec:
  auditAnnotations:
  - key: k0
    valueExpression: string(object.data.a)
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - aa-long
      resources:
      - configmaps
  validations:
  - expression: 'true'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: aa-err
spec:
  auditAnnotations:
  - key: k0
    valueExpression: string(object.nope)
  - key: k1
    valueExpression: '''ok'''
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - aa-err
      resources:
      - configmaps
  validations:
  - expression: 'false'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: aa-two
spec:
  auditAnnotations:
  - key: k0
    valueExpression: '''same'''
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resourceNames:
      - aa-two
      resources:
      - configmaps
  validations:
  - expression: 'false'
