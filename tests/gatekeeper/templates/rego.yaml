# Shows whether a constraint matches. It reads nothing.
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: always}
spec:
  crd:
    spec:
      names: {kind: Always}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package always

        violation[{"msg": "matched"}] { true }
---
# Its results are its parameters.
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: says}
spec:
  crd:
    spec:
      names: {kind: Says}
      validation:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package says

        violation[result] { result := input.parameters.results[_] }
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: shows}
spec:
  crd:
    spec:
      names: {kind: Shows}
      validation:
        openAPIV3Schema:
          type: object
          required: [team]
          properties:
            team: {type: string, pattern: '^[a-z]+$', maxLength: 8}
            level: {type: integer, default: 3, minimum: 1}
            mode: {type: string, enum: [soft, hard]}
            size: {x-kubernetes-int-or-string: true}
            ports:
              type: array
              items:
                type: object
                properties:
                  protocol: {type: string, default: TCP}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package shows

        violation[{"msg": sprintf("%v", [input.parameters])}] { true }
---
apiVersion: templates.gatekeeper.sh/v1beta1
kind: ConstraintTemplate
metadata: {name: legacy}
spec:
  crd:
    spec:
      names: {kind: Legacy}
      validation:
        openAPIV3Schema:
          properties:
            labels: {type: array, items: string}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package legacy

        violation[{"msg": label}] { label := input.parameters.labels[_] }
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: tier}
spec:
  crd:
    spec:
      names: {kind: Tier}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package tier

        violation[{"msg": msg}] {
          msg := sprintf("%s %s", [input.review.operation, input.review.object.spec.tier])
        }
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: was}
spec:
  crd:
    spec:
      names: {kind: Was}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package was

        violation[{"msg": input.review.oldObject.spec.zone}] { true }
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: who}
spec:
  crd:
    spec:
      names: {kind: Who}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package who

        violation[{"msg": input.review.userInfo.username}] { true }
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: deletes}
spec:
  crd:
    spec:
      names: {kind: Deletes}
  targets:
    - target: admission.k8s.gatekeeper.sh
      operations: [DELETE]
      rego: |
        package deletes

        violation[{"msg": "kept"}] { true }
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: home}
spec:
  crd:
    spec:
      names: {kind: Home}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package home

        violation[{"msg": input.review.namespace}] { true }

        violation[{"msg": "a Namespace is given"}] { input.review.namespaceObject }
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: torn}
spec:
  crd:
    spec:
      names: {kind: Torn}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package torn

        tier = "low" { input.review.object.spec.tier }

        tier = "high" { input.review.object.spec.zone }

        violation[{"msg": "unreachable"}] { tier == "neither" }
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: looks}
spec:
  crd:
    spec:
      names: {kind: Looks}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package looks

        violation[{"msg": msg}] {
          other := data.inventory.namespace[namespace][version][kind][name]
          msg := concat(" ", [namespace, version, kind, name, other.spec.tier])
        }

        violation[{"msg": msg}] {
          other := data.inventory.cluster[version][kind][name]
          msg := concat(" ", [version, kind, name, other.metadata.labels.tier])
        }
