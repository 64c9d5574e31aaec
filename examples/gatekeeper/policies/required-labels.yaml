apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata:
  name: requiredlabels
spec:
  crd:
    spec:
      names:
        kind: RequiredLabels
      validation:
        openAPIV3Schema:
          type: object
          required: [keys]
          properties:
            keys:
              description: The labels that an object must have.
              type: array
              minItems: 1
              items:
                type: string
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package requiredlabels

        violation[{"msg": message}] {
          key := input.parameters.keys[_]
          not input.review.object.metadata.labels[key]
          message := sprintf("the label %s is required", [key])
        }
