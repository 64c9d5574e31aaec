apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {owner: red}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: app
          image: app:latest
          resources: {limits: {memory: 2Gi}}
        - name: agent
          image: agent:1.1.0
          securityContext:
            privileged: yes
---
apiVersion: v1
kind: Pod
metadata: {name: exempt, annotations: {exempt: "true"}}
spec: {containers: [{name: c, image: c, securityContext: {privileged: true}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: Invalid_Name}
spec: {containers: [{name: c, image: "c:latest"}]}
