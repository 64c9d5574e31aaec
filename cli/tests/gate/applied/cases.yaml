# `tests/tools/record_apply.py` plays the steps `before`, and then applies `manifest` as the manager `git`.
dropped-label:
  kind: ConfigMap
  before: [{apply: {metadata: {labels: {team: a, app: b}}, data: {a: "1", b: "2"}}}]
  manifest: {metadata: {labels: {app: b}}, data: {a: "3"}}
label-that-another-applied-too:
  kind: ConfigMap
  before: [{apply: {metadata: {labels: {team: a, app: b}}}}, {by: other, apply: {metadata: {labels: {team: a}}}}]
  manifest: {}
label-that-another-changed:
  kind: ConfigMap
  before: [{apply: {metadata: {labels: {team: a, app: b}}}}, {by: other, patch: {metadata: {labels: {team: c}}}}]
  manifest: {}
forced-conflict:
  kind: ConfigMap
  before: [{apply: {data: {a: "1"}}}, {by: other, patch: {data: {a: "2", b: "2"}}}]
  manifest: {data: {a: "3"}}
first-apply:
  kind: ConfigMap
  before: [{by: other, apply: {data: {a: "1"}}}]
  manifest: {data: {b: "2"}}
null-map:
  kind: ConfigMap
  before: [{apply: {data: {a: "1"}}}, {by: other, patch: {data: {b: "2"}}}]
  manifest: {metadata: {creationTimestamp: null}, data: null}
null-value:
  kind: ConfigMap
  before: [{apply: {data: {a: "1", b: "2"}}}]
  manifest: {data: {a: null, b: "2"}}
empty-map:
  kind: ConfigMap
  before: [{apply: {data: {a: "1"}}}]
  manifest: {data: {}}
set-of-finalizers:
  kind: ConfigMap
  before:
    - apply: {metadata: {finalizers: [a.example/a, a.example/b]}}
    - {by: other, apply: {metadata: {finalizers: [a.example/c]}}}
  manifest: {metadata: {finalizers: [a.example/d, a.example/b]}}
client-side-before:
  kind: ConfigMap
  before: [{clientSide: {metadata: {labels: {team: a}}, data: {a: "1", b: "2"}}}, {by: other, patch: {data: {c: "3"}}}]
  manifest: {data: {a: "1"}}
create:
  kind: ConfigMap
  manifest: {data: {a: "1"}}
unknown-field:
  kind: ConfigMap
  before: [{apply: {data: {a: "1"}}}]
  manifest: {date: {a: "1"}}
written-managed-fields:
  kind: ConfigMap
  manifest: {metadata: {managedFields: [{manager: a, operation: Apply}]}}
dropped-string-data:
  kind: Secret
  before: [{apply: {stringData: {a: first, b: second}}}]
  manifest: {stringData: {a: third}}
data-to-string-data:
  kind: Secret
  before: [{apply: {data: {a: Zmlyc3Q=, b: c2Vjb25k}}}]
  manifest: {stringData: {a: third}}
atomic-list:
  kind: Role
  before: [{apply: {rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}}]
  manifest: {rules: [{apiGroups: [""], resources: [secrets], verbs: [list]}]}
service-ports:
  kind: Service
  before:
    - apply: {spec: {selector: {a: b, c: d}, ports: [{name: a, port: 53, targetPort: 54}, {name: b, port: 80}]}}
    - {by: other, apply: {spec: {ports: [{name: u, port: 53, protocol: UDP}]}}}
  manifest: {spec: {selector: {a: b}, ports: [{name: c, port: 443}, {name: a, port: 53, protocol: TCP}]}}
node-port-to-cluster-ip:
  kind: Service
  before: [{apply: {spec: {type: NodePort, ports: [{port: 80}]}}}]
  manifest: {spec: {ports: [{port: 80}]}}
port-twice:
  kind: Service
  manifest: {spec: {ports: [{name: a, port: 53}, {name: b, port: 53, protocol: TCP}]}}
replicas-left-to-an-autoscaler:
  kind: Deployment
  before:
    - apply:
        spec: &web
          selector: &selector {matchLabels: {app: web}}
          template: {metadata: &labelled {labels: {app: web}}, spec: {containers: [{name: c, image: "i:1"}]}}
    - {by: autoscaler, subresource: /scale, patch: {spec: {replicas: 3}}}
  manifest: {spec: *web}
dropped-replicas:
  kind: Deployment
  before: [{apply: {spec: {<<: *web, replicas: 3}}}]
  manifest: {spec: *web}
dropped-strategy-with-its-defaults:
  kind: Deployment
  before: [{apply: {spec: {<<: *web, strategy: {rollingUpdate: {maxSurge: 3}}}}}]
  manifest: {spec: *web}
recreate-over-a-default:
  kind: Deployment
  before: [{apply: {spec: *web}}]
  manifest: {spec: {<<: *web, strategy: {type: Recreate}}}
status-stays:
  kind: Deployment
  before: [{apply: {spec: *web}}, {by: controller, subresource: /status, patch: {status: {replicas: 2}}}]
  manifest: {spec: *web, status: {replicas: 7}}
sidecar-of-another:
  kind: Deployment
  before:
    - apply:
        spec:
          selector: *selector
          template:
            metadata: *labelled
            spec:
              containers:
                - name: c
                  image: "i:1"
                  args: [a, b]
                  env: [{name: A, value: a}, {name: B, value: b}]
                  resources: {limits: {memory: 1Gi, cpu: 1}}
                  securityContext: {runAsNonRoot: true}
                  livenessProbe: {httpGet: {port: 80}}
                - {name: gone, image: "g:1"}
    - by: other
      apply: {spec: {template: {spec: {containers: [{name: side, image: "s:1"}, {name: c, env: [{name: O, value: o}]}]}}}}
  manifest:
    spec:
      selector: *selector
      template:
        metadata: *labelled
        spec:
          containers:
            - name: c
              image: "i:2"
              args: [c]
              env: [{name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
              resources: {limits: {cpu: 0.5}}
              securityContext: {}
              livenessProbe: {tcpSocket: {port: 80}}
item-of-which-another-changed-a-field:
  kind: ServiceAccount
  before:
    - apply: {metadata: {ownerReferences: [{apiVersion: v1, kind: Pod, name: a, uid: u}]}}
    - {by: other, patch: {metadata: {ownerReferences: [{apiVersion: v1, kind: Pod, name: b, uid: u}]}}}
  manifest: {secrets: [{name: s}]}
job-keeps-its-selector:
  kind: Job
  before: [{apply: {spec: &job {template: {spec: {restartPolicy: Never, containers: [{name: c, image: "i:1"}]}}}}}]
  manifest: {spec: {<<: *job, parallelism: 2}}
autoscaler-in-another-version:
  kind: HorizontalPodAutoscaler
  before:
    - apply:
        apiVersion: autoscaling/v1
        spec: {scaleTargetRef: &target {apiVersion: apps/v1, kind: Deployment, name: a}, minReplicas: 2, maxReplicas: 3}
  manifest: {spec: {scaleTargetRef: *target, maxReplicas: 4}}
custom-lists:
  kind: Widget
  before:
    - apply: {spec: {size: 5, args: [a, b], tags: [a, b], whole: {a: b}, parts: [{id: 1, colour: red}, {id: 2}]}}
    - {by: other, apply: {spec: {tags: [c], parts: [{id: 1, zone: b}, {id: 2, colour: blue}]}}}
  manifest: {spec: {args: [c], tags: [b, d], whole: {c: d}, parts: [{id: 3}, {id: 1}]}}
custom-item-of-which-another-changed-a-field:
  kind: Widget
  before:
    - apply: {spec: {parts: [{id: 1, colour: red}, {id: 2}]}}
    - {by: other, patch: {spec: {parts: [{id: 1, colour: blue}, {id: 2}]}}}
  manifest: {spec: {parts: [{id: 2}]}}
custom-without-schema:
  kind: Widget
  before:
    - apply: {spec: {free: {a: {b: 1, c: 2}, d: [1, 2], e: {f: 1}}}}
    - {by: other, patch: {spec: {free: {a: {o: 1}, e: {o: 1}}}}}
  manifest: {spec: {free: {a: {b: 1.5}, d: [3]}}}
custom-dropped-spec:
  kind: Widget
  before: [{apply: {spec: {note: a}}}]
  manifest: {}
custom-empty-list:
  kind: Widget
  before: [{apply: {spec: {note: a, parts: [{id: 1}], args: [a]}}}]
  manifest: {spec: {note: a, parts: [], args: []}}
custom-emptied-struct:
  kind: Widget
  before: [{apply: {spec: {limits: {min: 1}}}}]
  manifest: {spec: {limits: {}}}
custom-nullable:
  kind: Widget
  before: [{apply: {spec: {maybe: a, size: 4}}}]
  manifest: {spec: {maybe: null, size: null}}
custom-null:
  kind: Widget
  before: [{apply: {spec: {note: a}}}]
  manifest: {spec: {note: null}}
custom-null-in-a-create:
  kind: Widget
  manifest: {spec: {note: null}}
custom-in-another-version:
  kind: Widget
  before: [{apply: {spec: {note: a, tags: [a]}}}]
  manifest: {apiVersion: example.com/v2, spec: {tags: [b]}}
custom-item-without-a-key:
  kind: Widget
  manifest: {spec: {parts: [null]}}
custom-unknown-field:
  kind: Widget
  manifest: {spec: {nope: 1}}
