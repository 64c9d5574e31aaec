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
            matchConditions:
              - {name: not-spared, expression: "request.name != 'spared'"}
            variables:
              - {name: most, expression: 'variables.params == null ? 0 : variables.params.most'}
            validations:
              - expression: variables.anyObject.spec.count <= variables.most
                messageExpression: "params.metadata.name + ' allows ' + string(variables.most)"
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
              - {expression: 'false', messageExpression: "'in ' + namespaceObject.metadata.labels.stage"}
