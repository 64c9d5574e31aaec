apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: shows}
spec:
  crd: {spec: {names: {kind: Shows}}}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package shows
        violation[{"msg": sprintf("inventory %v", [data.inventory])}] { true }
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: Shows
metadata: {name: all}
