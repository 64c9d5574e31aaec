apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata:
  name: inject-proxy
spec:
  failurePolicy: Fail
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
  matchConditions:
    - name: has-no-proxy
      expression: "!object.spec.?initContainers.orValue([]).exists(c, c.name == 'proxy')"
  mutations:
    # An init container that always restarts is a sidecar: it starts before the others, and runs as long as they do.
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |-
          Object{
            spec: Object.spec{
              initContainers: [Object.spec.initContainers{
                name: 'proxy',
                image: 'registry.example.com/proxy:1.4',
                restartPolicy: 'Always',
                ports: [Object.spec.initContainers.ports{containerPort: 15001}]
              }]
            }
          }
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: inject-proxy
spec:
  policyName: inject-proxy
  matchResources:
    objectSelector:
      matchLabels:
        example.com/proxy: enabled
