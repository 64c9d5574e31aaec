# Each case is a request, and the answer that it should get.
apiVersion: celadmit.dev/v1
kind: Suite
metadata:
  name: "NAME"
cases:
  - name: two replicas are allowed
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 2
        selector: &selector
          matchLabels: {app: web}
        template: &template
          metadata:
            labels: {app: web}
          spec:
            containers: [{name: web, image: "nginx:1.27"}]
    expect: allow
  - name: no count means one replica, which is denied
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: *selector
        template: *template
    expect:
      verdict: deny
      message: needs at least 2 replicas, and has 1
