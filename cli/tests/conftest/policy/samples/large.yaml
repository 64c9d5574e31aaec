kind: Pod
spec: {containers: [{name: c, resources: {limits: {memory: 8Gi}}}]}
