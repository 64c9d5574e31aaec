apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata:
  name: exclusivehosts
spec:
  crd:
    spec:
      names:
        kind: ExclusiveHosts
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package exclusivehosts

        violation[{"msg": message}] {
          wanted := input.review.object.spec.rules[_].host
          holder := data.inventory.namespace[namespace]["networking.k8s.io/v1"].Ingress[name]
          holder.spec.rules[_].host == wanted

          # On an update, the inventory holds the Ingress itself.
          [namespace, name] != [input.review.object.metadata.namespace, input.review.object.metadata.name]
          message := sprintf("the host %s belongs to the Ingress %s/%s", [wanted, namespace, name])
        }
