apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: limit}
spec:
  crd:
    spec:
      names: {kind: Limit}
      validation:
        openAPIV3Schema:
          type: object
          properties:
            most: {type: integer, default: 5}
  targets:
    - target: admission.k8s.gatekeeper.sh
      code:
        - engine: K8sNativeValidation
          source:
            matchCondition:
              - {name: not-spared, expression: "request.name != 'spared'"}
            variables:
              - {name: most, expression: 'variables.params == null ? 0 : variables.params.most'}
              - {name: constraint, expression: params.metadata.name}
            validations:
              - expression: variables.anyObject.spec.count <= variables.most
                messageExpression: "variables.constraint + ' allows ' + string(variables.most)"
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: lenient}
spec:
  crd:
    spec:
      names: {kind: Lenient}
  targets:
    - target: admission.k8s.gatekeeper.sh
      code:
        - engine: K8sNativeValidation
          source:
            failurePolicy: Ignore
            validations:
              - {expression: object.spec.count < 1, message: too many}
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: gated}
spec:
  crd:
    spec:
      names: {kind: Gated}
      validation:
        openAPIV3Schema:
          type: object
          properties:
            tier: {type: string}
  targets:
    - target: admission.k8s.gatekeeper.sh
      code:
        - engine: K8sNativeValidation
          source:
            matchCondition:
              - {name: of-tier, expression: variables.anyObject.spec.tier == variables.params.tier}
            validations:
              - {expression: 'false', messageExpression: "'in ' + request.namespace"}
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: costly}
spec:
  crd: {spec: {names: {kind: Costly}}}
  targets:
    - target: admission.k8s.gatekeeper.sh
      code:
        - engine: K8sNativeValidation
          source:
            validations:
              - expression: object.spec.items.all(a, object.spec.items.all(b, a + b >= 0))
              - expression: object.spec.items.all(a, object.spec.items.all(b, a + b >= 0))
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: sees}
spec:
  crd: {spec: {names: {kind: Sees}}}
  targets:
    - target: admission.k8s.gatekeeper.sh
      code:
        - engine: K8sNativeValidation
          source:
            validations:
              - expression: 'false'
                messageExpression: >-
                  '<%s> <%s> %s %s %s'.format([request.operation, request.?namespace.orValue(''), request.requestKind.version,
                  namespaceObject == null, object == null])
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: uncompiled}
spec:
  crd: {spec: {names: {kind: Uncompiled}}}
  targets:
    - target: admission.k8s.gatekeeper.sh
      code:
        - engine: K8sNativeValidation
          source:
            variables:
              - {name: a, expression: "authorizer.path('/').check('get').allowed()"}
            validations:
              - expression: "'é' != 'a' && params.a == 1 ||\n\tauthorizer.requestResource.check('get').allowed()"
              - expression: variables.a == true
              - expression: variables.a
              - expression: '[1].all(params, params == 1)'
              - {expression: 'false', messageExpression: object.metadata.name, message: no string}
              - {expression: 'false', messageExpression: string(params.metadata.name), message: no params}
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: loose}
spec:
  crd: {spec: {names: {kind: Loose}}}
  targets:
    - target: admission.k8s.gatekeeper.sh
      code:
        - engine: K8sNativeValidation
          source:
            matchCondition: [{name: Any text, expression: 'true'}, {expression: 'true'}]
            matchConditions: [{name: ignored, expression: 'false'}]
            variables: [{name: not-an-identifier, expression: '1'}]
            validations:
              - {expression: "['b', 'a'].sort()[0] == 'b'", message: "two\nlines", reason: Any}
              - {expression: 'false', message: ' ', messageExpression: ' '}
