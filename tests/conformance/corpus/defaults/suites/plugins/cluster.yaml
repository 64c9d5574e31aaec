apiVersion: v1
kind: Namespace
metadata:
  name: team
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: quiet
  namespace: team
automountServiceAccountToken: false
imagePullSecrets:
- name: pull
---
apiVersion: v1
kind: LimitRange
metadata:
  name: x
  namespace: team
spec:
  limits:
  - type: Container
    max:
      cpu: 2
    defaultRequest:
      memory: 64Mi
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: usual
value: 10
globalDefault: true
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: high
value: 100
preemptionPolicy: Never
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata:
  name: sandbox
handler: h
overhead:
  podFixed:
    cpu: 0.1
scheduling:
  nodeSelector:
    a: b
  tolerations:
  - key: k
    operator: Exists
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: standard
  annotations:
    storageclass.kubernetes.io/is-default-class: 'true'
provisioner: example.com/p
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: edge
  annotations:
    ingressclass.kubernetes.io/is-default-class: 'true'
spec:
  controller: example.com/c
