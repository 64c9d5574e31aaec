apiVersion: celadmit.dev/v1
kind: Suite
metadata:
  name: sidecar
cases:
  - name: a labelled pod gets the proxy as a sidecar
    object: ../manifests/web.yaml
    expect:
      fields:
        spec.initContainers[name=proxy].image: registry.example.com/proxy:1.4
        spec.initContainers[name=proxy].restartPolicy: Always
  - name: a pod without the label is left alone
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: job}
      spec:
        containers: [{name: job, image: "registry.example.com/job:1.0"}]
    expect:
      mutated: false
  - name: a pod keeps a proxy of its own
    object:
      apiVersion: v1
      kind: Pod
      metadata:
        name: pinned
        labels: {example.com/proxy: enabled}
      spec:
        initContainers: [{name: proxy, image: "registry.example.com/proxy:1.2", restartPolicy: Always}]
        containers: [{name: web, image: "registry.example.com/web:1.0"}]
    expect:
      mutated: false
