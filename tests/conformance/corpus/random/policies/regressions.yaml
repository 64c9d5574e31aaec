apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed2-0044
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
      - seed2-0044
  variables:
  - name: v0
    expression: object.spec.?string2
  - name: v1
    expression: variables.v0
  validations:
  - expression: object.spec.a.contains(object.spec.a) && object.spec.b.contains(object.spec.b) && !object.spec.c.contains('#') && variables.v1.optFlatMap(o, optional.of(o).optFlatMap(o, optional.of(size(o)))).hasValue()
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seed2-0317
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
      - seed2-0317
  auditAnnotations:
  - key: got
    valueExpression: '''<'' + ''%s''.format([[dyn('' pad ''), dyn(''true''), object.spec.dyn2].join()]) + ''>'''
