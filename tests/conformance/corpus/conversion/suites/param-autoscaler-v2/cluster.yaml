apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: limits}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 5
  metrics:
  - type: Resource
    resource:
      name: cpu
      target: {type: AverageValue, averageValue: 0.5}
  - type: Resource
    resource:
      name: cpu
      target: {type: Utilization, averageUtilization: 60}
  - type: Resource
    resource:
      name: memory
      target: {type: Utilization, averageUtilization: 70}
  - type: Resource
    resource:
      name: cpu
      target: {type: Utilization, averageUtilization: 95}
  - type: ContainerResource
    containerResource:
      name: cpu
      container: app
      target: {type: Utilization, averageUtilization: 50}
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 60
      selectPolicy: Min
      policies:
      - {type: Pods, value: 1, periodSeconds: 30}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: autoscaler-param-v1}
spec:
  policyName: autoscaler-param-v1
  validationActions: [Deny]
  paramRef: {name: limits, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: autoscaler-param-v2}
spec:
  policyName: autoscaler-param-v2
  validationActions: [Deny]
  paramRef: {name: limits, parameterNotFoundAction: Allow}
