apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0000
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0000
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + string(cidr(string(ip(object.spec.iptext1)) + ''/'' + string(object.spec.index2))) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0016
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0016
  validations:
  - expression: object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains('#') && object.spec.smallmap0.all(k, v, object.spec.bool2)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0030
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0030
  validations:
  - expression: object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains('#') && (type(object.spec.dyn2) == double)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0045
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0045
  auditAnnotations:
  - key: got
    valueExpression: '''<'' + string(quantity(''500M'').sub(object.spec.int1).add(object.spec.string0.family()).asApproximateFloat()) + ''>'''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0059
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0059
  auditAnnotations:
  - key: got
    valueExpression: '''<'' + string(object.spec.ints2[1]) + ''>'''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0073
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0073
  auditAnnotations:
  - key: got
    valueExpression: '''<'' + string(timestamp(object.spec.int2)) + ''>'''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0087
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0087
  validations:
  - expression: '(object.spec.ints0.first() != object.?spec.int0) ? true : false'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0101
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0101
  auditAnnotations:
  - key: got
    valueExpression: '''<'' + ''%s''.format([(has(object.spec.dyn1.a.b) ? optional.ofNonZeroValue(object.spec.smallmap0).orValue(object.spec.smallmap2) : {"a-b": -3}.transformMapEntry(k, v, {''a\"b\\c'': v})).transformMap(k, v, (''%'' + ''a'').format([dyn((k != ''a''))]))]) + ''>'''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0116
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0116
  variables:
  - name: v0
    expression: 'true'
  - name: v1
    expression: variables.v0
  validations:
  - expression: object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains('#') && ([["a", "b", "c"]][0].all(y, object.spec.smallmap0.all(k, v, (size(k) > 1))) && variables.v1)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0131
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0131
  auditAnnotations:
  - key: got
    valueExpression: '''<'' + ''%s''.format([{object.spec.key1: object.spec.int1}]) + ''>'''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0145
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0145
  variables:
  - name: v0
    expression: dyn(object.spec.dyn2 % object.spec.dyn2)
  auditAnnotations:
  - key: got
    valueExpression: '''<'' + string(''%X%%''.format([variables.v0])) + ''>'''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0160
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0160
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + string(''%X''.format([url(object.spec.urltext1).getHost().lowerAscii()])) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0174
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0174
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + ''%s''.format([dyn({}[?''a-b'']).orValue(dyn(''none''))]) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0188
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0188
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + ''%s''.format([dyn([]).filter(x, (type(dyn([1, 2])) == map))]) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0203
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0203
  auditAnnotations:
  - key: got
    valueExpression: '''<'' + ''%s''.format([''%s and %s''.format([object.spec.intmap2, timestamp(''2024-02-29T23:59:59Z'')])]) + ''>'''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0218
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0218
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + string(timestamp(object.spec.timetext2).getSeconds(''-00:30'')) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0232
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0232
  variables:
  - name: v0
    expression: (-1)
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + string(double(variables.v0)) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0246
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0246
  variables:
  - name: v0
    expression: double(object.spec.double2)
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + ''%s''.format([object.spec.ints0.map(x, variables.v0)]) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0260
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0260
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + ''%s''.format([object.spec.smallmap0.transformMap(k, v, cidr(''192.168.1.255/32''))]) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0276
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0276
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + ''%s''.format([dyn(["abcdefghijabcdefghijabcdefghij", "abc"].transformMap(i, v, object.spec.dyn0)[object.spec.index0])]) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0290
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0290
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + ''%s''.format([string(((-0.0005) * 0.5))]) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0304
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0304
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + ''%s''.format([(object.spec.dyn1 + string(object.spec.string1)).find(''\\s*'')]) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0318
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0318
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + string(ip(string(ip(string(optional.of(ip(object.spec.iptext0)).value()))))) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0334
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0334
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + ''%s''.format([object.spec.intmap1.transformMap(k, v, size(k))]) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0349
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0349
  auditAnnotations:
  - key: got
    valueExpression: '''<'' + string(ip(object.spec.iptext0).family()) + ''>'''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0363
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0363
  variables:
  - name: v0
    expression: quantity(object.spec.quantitytext2)
  validations:
  - expression: '(quantity(''1.5'') != variables.v0.sub(quantity(''500M'')).sub(object.spec.ints0[object.spec.index2])) ? true : false'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0377
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0377
  variables:
  - name: v0
    expression: cidr(object.spec.cidrtext0)
  auditAnnotations:
  - key: got
    valueExpression: '''<'' + string(variables.v0.ip()) + ''>'''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0391
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0391
  validations:
  - expression: '(type(dyn([].transformMap(i, v, dyn([{"a": 1}]))[object.spec.index0])) == type((255u * 255u))) ? true : false'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0405
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0405
  auditAnnotations:
  - key: got
    valueExpression: '''<'' + string(quantity(object.spec.quantitytext2).add([quantity(''12E-2'').sub(quantity(''9E''))][0]).asApproximateFloat()) + ''>'''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0420
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0420
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + string((double(''NaN'') / object.spec.double1)) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0434
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0434
  variables:
  - name: v0
    expression: object.spec.bool1
  - name: v1
    expression: duration(object.spec.durationtext0)
  validations:
  - expression: object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains('#') && (variables.v0 == (variables.v1 != [duration(duration('0')), duration(duration(object.spec.durationtext1))].min()))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0448
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0448
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + string(object.spec.intmap0.a) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0463
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0463
  auditAnnotations:
  - key: got
    valueExpression: '''<'' + ''%s''.format([([object.spec.records1][0] + object.spec.records0.filter(r, (r.a > 1))).map(r, optional.of(object.spec.strings1).value().indexOf(''%s and %s''.format([object.spec.dyn0, duration(''0'')])))]) + ''>'''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0477
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0477
  auditAnnotations:
  - key: got
    valueExpression: '''<'' + string((object.spec.int0 % [object.spec.ints1.max()][0])) + ''>'''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0491
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0491
  validations:
  - expression: 'has(object.spec.?dyn0.a) ? true : false'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0506
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0506
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + string(cidr(string(ip(object.spec.iptext1)) + ''/'' + string(object.spec.index1)).masked()) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0520
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0520
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + string(((duration(''250ms'') + timestamp(object.spec.timetext2)).getFullYear(''UTC'') - object.spec.string1.size())) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0536
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0536
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + string(optional.of(optional.none()).value().optMap(o, ''%X''.format([b''''])).orValue((''%'' + object.spec.key2).format([dyn(0)]))) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0551
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0551
  variables:
  - name: v0
    expression: int(object.spec.int2)
  auditAnnotations:
  - key: got
    valueExpression: '''<'' + ''%s''.format([{''b'': variables.v0}.transformMap(k, v, ''%f''.format([double(v)]))]) + ''>'''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0566
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0566
  validations:
  - expression: object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains('#') && format.named(object.spec.string2).hasValue()
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0581
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0581
  auditAnnotations:
  - key: got
    valueExpression: '''<'' + ''%s''.format([(dyn(object.spec.strings0) + object.spec.strings2)]) + ''>'''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0595
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0595
  validations:
  - expression: 'isSemver(object.spec.semvertext1, (object.spec.bool0 ? {} : object.spec.smallmap2).all(k, ((size(k) > 1) && (k != ''a'') || false))) ? true : false'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0610
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0610
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + string(((object.spec.int2 % object.spec.int1) / (2 / 255))) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0624
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0624
  validations:
  - expression: object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains('#') && sets.contains(object.spec.dyn1, object.spec.dyn1[object.spec.key0])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0638
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0638
  validations:
  - expression: object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains('#') && ((duration(object.spec.durationtext1) - duration('1us')) == (duration('2562047h') + duration(object.spec.durationtext2)))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0652
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0652
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + ''%s''.format([dyn(dyn(object.spec.intmap1.?a).or(object.spec.dyn1[?object.spec.index1].a)).orValue(dyn(''none''))]) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0666
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0666
  variables:
  - name: v0
    expression: object.spec.string2
  validations:
  - expression: object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains('#') && string(object.spec.string2).endsWith(variables.v0)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0680
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0680
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + ''%s''.format([[double((double(''Inf'') + 1e-07)), double(object.spec.double0)]]) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0694
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0694
  validations:
  - expression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') && {''a'': object.spec.string2.indexOf(object.spec.string1)}.existsOne(k, v, ((v in [9223372036854775807, 1]) && object.spec.smallmap2.existsOne(k, v, false)))'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0710
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0710
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + ''%x''.format([bytes(object.spec.string2)]) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0724
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0724
  validations:
  - expression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') && sets.contains(strings.quote(string(object.spec.string2)).findAll({''k'': object.spec.pattern1}.k), ["a", "b", "c"])'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0740
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0740
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + ''%s''.format([format.datetime().validate(object.spec.nametext1).orValue([''ok'']).map(x, size(x)).map(x, url(object.spec.urltext2).getHostname())]) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0754
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0754
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + ''%s''.format([dyn(object.spec.dyn2.max())]) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0769
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0769
  auditAnnotations:
  - key: got
    valueExpression: '''<'' + string(cidr(object.spec.cidrtext2).ip()) + ''>'''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0783
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0783
  auditAnnotations:
  - key: got
    valueExpression: '''<'' + string((duration(''1.5h'') + timestamp(object.spec.int1)).getDate(optional.of(''UTC'').value())) + ''>'''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0798
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0798
  auditAnnotations:
  - key: got
    valueExpression: 'object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains(''#'') ? ''<'' + ''%s''.format([optional.of({"a": "abc"}).value().a]) + ''>'' : '''''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0812
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0812
  validations:
  - expression: object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains('#') && (duration(object.spec.durationtext2) < duration('2562047h'))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed1-0827
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - random.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - samples
      resourceNames:
      - seed1-0827
  variables:
  - name: v0
    expression: dyn(double(object.spec.double0))
  validations:
  - expression: '(({''k'': object.spec.double1}.k - (object.spec.double1 * double(object.spec.double0))) >= variables.v0) ? true : false'
