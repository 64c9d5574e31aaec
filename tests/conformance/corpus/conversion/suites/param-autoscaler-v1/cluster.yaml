apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata:
  name: limits
  annotations: {autoscaling.alpha.kubernetes.io/metrics: '[{"type": "Resource", "resource": {"name": "memory", "targetAverageValue": "1024Mi"}},
      {"type": "Resource", "resource": {"name": "memory", "targetAverageUtilization": 70}, "extra": 1}, {"type": "ContainerResource", "containerResource":
      {"name": "cpu", "container": "app", "targetAverageValue": 0.5}}]', autoscaling.alpha.kubernetes.io/behavior: '{"ScaleUp": {"StabilizationWindowSeconds":
      5, "SelectPolicy": "Max", "Policies": [{"Type": "Pods", "Value": 2, "PeriodSeconds": 30}]}}'}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 5
  targetCPUUtilizationPercentage: 70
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
