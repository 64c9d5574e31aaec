# Known violations, which `celadmit check --baseline` lets pass. Written by --write-baseline.
apiVersion: celadmit.dev/v1
kind: Baseline
objects:
  - kind: CronJob.batch
    namespace: default
    name: report
    creates: Pod
    violations:
      - policy: pinned-images
        message: pin each image to a version
        fields:
          - spec.containers[name=report].image
  - kind: Deployment.apps
    namespace: staging
    name: web
    violations:
      - policy: replicas
        message: needs at least 2 replicas
        fields:
          - spec.replicas
