apiVersion: celadmit.dev/v1
kind: Configuration
policies: [policies]
check:
  paths: [apps, charts]
  render: true
  pods: true
  baseline: baseline.yaml
