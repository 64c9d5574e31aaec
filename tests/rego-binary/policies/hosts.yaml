apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata:
  name: onehost
spec:
  crd:
    spec:
      names:
        kind: OneHost
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package onehost

        violation[{"msg": msg}] {
          host := input.review.object.spec.rules[_].host
          data.inventory.namespace[namespace][_].Ingress[name].spec.rules[_].host == host
          msg := sprintf("%s belongs to %s/%s", [host, namespace, name])
        }
