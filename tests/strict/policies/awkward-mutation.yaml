# It has the name of the validating policy, and initializers that are constant, computed, empty and selected from.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata: {name: awkward.1--name}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: ['*'], resources: [configmaps]}]
  reinvocationPolicy: IfNeeded
  matchConditions: [{name: named, expression: "has(object.metadata.name)"}]
  variables:
    - {name: unused, expression: "1"}
    - {name: fields, expression: "string(object.metadata.name)"}
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration: {expression: "Object{}"}
    - patchType: ApplyConfiguration
      applyConfiguration: {expression: "Object{data: Object.data{type: 'constant'}, ?binaryData: optional.none()}"}
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: "Object{data: {'selected': Object{a: Object.a{b: variables.fields}, c: [Object.c{}], d: 3.14159}.a.b}}"
    - patchType: JSONPatch
      jsonPatch:
        expression: >
          [JSONPatch{op: 'add', path: '/data/' + jsonpatch.escapeKey('self'), value: 'a'}]
          + ['mutation_3'].map(fields, JSONPatch{op: 'add', path: '/data/' + jsonpatch.escapeKey(fields), value: fields})
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata: {name: awkward}
spec: {policyName: awkward.1--name}
