apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: showsrego}
spec:
  crd:
    spec:
      names: {kind: ShowsRego}
      validation:
        openAPIV3Schema:
          type: object
          properties:
            word: {type: string}
            y: {type: integer, default: 1}
            step: {type: integer, multipleOf: 5}
            network: {type: string, format: cidr}
            limit: {type: object, required: [most], properties: {most: {type: integer, default: 3}}}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package showsrego

        violation[{"msg": sprintf("request %s", [json.marshal(rest)])}] {
          rest := object.remove(input.review, ["object", "oldObject"])
        }

        violation[{"msg": sprintf("objects %s", [json.marshal([input.review.object, input.review.oldObject])])}] {
          true
        }

        violation[{"msg": sprintf("parameters %s", [json.marshal(input.parameters)])}] {
          true
        }

        violation[{"msg": sprintf("inventory %s", [json.marshal(data.inventory)])}] {
          true
        }
