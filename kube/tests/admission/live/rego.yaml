apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: frozen}
spec:
  crd:
    spec:
      names: {kind: Frozen}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package frozen

        violation[{"msg": "web is frozen"}] {
          input.review.name == "web"
        }
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: Frozen
metadata: {name: pods}
spec:
  match:
    kinds: [{apiGroups: [""], kinds: [Pod]}]
