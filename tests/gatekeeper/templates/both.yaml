apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: both}
spec:
  crd:
    spec:
      names: {kind: Both}
  targets:
    - target: admission.k8s.gatekeeper.sh
      code:
        - engine: K8sNativeValidation
          source:
            validations: [{expression: 'false', message: from CEL}]
      rego: |
        package both

        violation[{"msg": "from Rego"}] { true }
