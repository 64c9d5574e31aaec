apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata:
  name: echo
spec:
  crd:
    spec:
      names:
        kind: Echo
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package echo

        violation[{"msg": msg}] {
          msg := sprintf("operation <%s>", [input.review.operation])
        }

        violation[{"msg": msg}] {
          msg := sprintf("namespace <%s>", [input.review.object.metadata.namespace])
        }

        violation[{"msg": msg}] {
          msg := sprintf("holds %s", [input.review.object.data[_]])
        }

        violation[{"msg": msg}] {
          msg := sprintf("stored %s", [data.inventory.namespace[_].v1.Secret[_].data[_]])
        }
