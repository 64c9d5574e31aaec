# One of each language, with constraints that are embedded.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: no-host}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  validations: [{expression: '!has(object.spec.hostname)', message: has a hostname}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: no-host}
spec: {policyName: no-host, validationActions: [Deny]}
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: nodes}
spec:
  crd: {spec: {names: {kind: Nodes}}}
  targets:
    - target: admission.k8s.gatekeeper.sh
      code:
        - engine: Rego
          source:
            version: v1
            rego: |
              package nodes

              import data.lib.pods

              violation contains {"msg": sprintf("is pinned to %s", [pods.node])} if pods.node
            libs:
              - |
                package lib.pods

                node := input.review.object.spec.nodeName
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: Nodes
metadata: {name: unpinned}
spec:
  match: {kinds: [{apiGroups: [''], kinds: [Pod]}]}
---
apiVersion: config.gatekeeper.sh/v1alpha1
kind: Config
metadata: {name: config, namespace: gatekeeper-system}
spec:
  match: [{processes: [webhook], excludedNamespaces: [kube-*]}]
