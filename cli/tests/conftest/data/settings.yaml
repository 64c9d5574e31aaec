limits: {memory: 1Gi}
parameters: {label: owner}
