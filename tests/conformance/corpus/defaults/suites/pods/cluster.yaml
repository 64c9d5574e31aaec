apiVersion: v1
kind: Namespace
metadata:
  name: limited
---
apiVersion: v1
imagePullSecrets:
- name: s
kind: ServiceAccount
metadata:
  name: puller
  namespace: limited
---
apiVersion: v1
kind: LimitRange
metadata:
  name: l
  namespace: limited
spec:
  limits:
  - max:
      cpu: 2
    min:
      memory: 1Mi
    type: Container
---
apiVersion: scheduling.k8s.io/v1
globalDefault: true
kind: PriorityClass
metadata:
  name: usual
value: 5
---
apiVersion: node.k8s.io/v1
handler: h
kind: RuntimeClass
metadata:
  name: sandbox
overhead:
  podFixed:
    cpu: 0.25
scheduling:
  nodeSelector:
    a: b
  tolerations:
  - key: a
    operator: Exists
