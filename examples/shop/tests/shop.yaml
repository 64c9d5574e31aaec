apiVersion: celadmit.dev/v1
kind: Suite
metadata:
  name: shop
cases:
  - name: three replicas are enough
    object: ../manifests/web.yaml
    expect: allow
  - name: the default of one replica draws a warning
    object: ../manifests/worker.yaml
    expect:
      verdict: warn
      message: needs at least 2 replicas, and has 1
  - name: a service is internal by default
    object: ../manifests/service.yaml
    expect: allow
  - name: a developer may not expose a service
    object: &exposed
      apiVersion: v1
      kind: Service
      metadata: {name: web}
      spec:
        type: LoadBalancer
        ports: [{port: 80}]
    user: {username: developer}
    expect:
      verdict: deny
      policy: internal-services
  - name: a network admin may
    object: *exposed
    user: {username: admin, groups: [network-admins]}
    expect: allow
