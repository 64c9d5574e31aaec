# This suite passes under `gator verify` v3.21.1 too.
apiVersion: test.gatekeeper.sh/v1alpha1
kind: Suite
tests:
  - name: what Rego sees
    template: templates/rego.yaml
    constraint: constraints/plain.yaml
    cases:
      - name: scalars
        object: objects/scalars.yaml
        assertions:
          - message: '\Q"a":["yes","No","on","y",true,8,10,2]\E'
          - message: '\Q"b":["2024-01-02T00:00:00Z","2024-01-02","2024-02-30","2024-01-02T03:04:05.5Z","2024-01-02T03:04:05+01:00"]\E'
          - message: '\Q"c":{"on":3,"x":1}\E'
          - message: '\Q"d":"one\ntwo\n"\E'
      - name: a bare object
        object: objects/pod.yaml
        assertions:
          - message: '\Qrequest {"kind":{"group":"","kind":"Pod","version":"v1"},"name":"web","namespace":"shop","operation":"","options":null,"resource":{"group":"","resource":"","version":""},"uid":"","userInfo":{}}\E'
          - message: '\Qinventory {}\E'
      - name: a List is one object
        object: objects/list.yaml
        assertions:
          - message: '\Qobjects [{"apiVersion":"v1","items"\E'
      - name: an old object alone
        object: objects/old-only.yaml
        assertions:
          - message: '\Qrequest {"kind":{"group":"","kind":"","version":""},"operation":""\E'
          - message: '\Qobjects [null,{"kind":"Pod"}]\E'
      - name: a delete
        object: objects/delete.yaml
        assertions:
          - message: '\Qobjects [{"kind":"Old"},{"kind":"Old"}]\E'
      - name: a review as written
        object: objects/odd.yaml
        assertions:
          - message: '\Qrequest {"dryRun":false,"kind":{"group":"","kind":"Other","version":""},"namespace":"bank","operation":"update","options":null,"requestSubResource":"status","resource":{"group":"","resource":"","version":""},"uid":"","userInfo":{"username":"ann"}}\E'
      - name: the inventory as written
        object: objects/pod.yaml
        inventory: [objects/inventory.yaml]
        assertions:
          - message: '\Q"Namespace":{"shop":{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"shop"}}}\E'
          - message: '\Q"Pod":{"homeless":{"apiVersion":"v1","kind":"Pod","metadata":{"labels":{},"name":"homeless"}}}\E'
          - message: '\Q{"cluster":{"config.gatekeeper.sh/v1alpha1":{"Config":{"other"\E'
  - name: what CEL sees
    template: templates/cel.yaml
    constraint: constraints/cel.yaml
    cases:
      - name: a bare object
        object: objects/pod.yaml
        assertions:
          - message: '\Qoperation= kind=Pod resource= user= object=Pod old=null\E'
      - name: an old object alone
        object: objects/old-only.yaml
        assertions:
          - message: '\Qoperation= kind= resource= user= object=null old=Pod\E'
      - name: a delete
        object: objects/delete.yaml
        assertions:
          - message: '\Qoperation=DELETE kind= resource= user= object=null old=Old\E'
      - name: a review as written
        object: objects/odd.yaml
        assertions:
          - message: '\Qoperation= kind=Other resource= user=ann object=Pod\E'
  - name: scalars of a constraint and a schema
    template: templates/rego.yaml
    constraint: constraints/word.yaml
    cases:
      - name: are strings
        object: objects/pod.yaml
        assertions:
          - message: '\Qparameters {"word":"no","y":1}\E'
  - name: a Namespace has no label of its name
    template: templates/rego.yaml
    constraint: constraints/selector.yaml
    cases:
      - name: given
        object: objects/pod.yaml
        inventory: [objects/inventory.yaml]
        assertions:
          - violations: 0
      - name: missing
        object: objects/pod.yaml
        assertions:
          - violations: 1
          - message: '\Qmissing Namespace\E'
  - name: the object is matched, not the request
    template: templates/rego.yaml
    constraint: constraints/shop.yaml
    cases:
      - name: odd
        object: objects/odd.yaml
        assertions:
          - violations: 4
  - name: any action counts
    template: templates/rego.yaml
    constraint: constraints/unchecked.yaml
    cases:
      - name: pod
        object: objects/pod.yaml
        assertions:
          - violations: 4
  - name: an unknown enforcement point does not
    template: templates/rego.yaml
    constraint: constraints/elsewhere.yaml
    cases:
      - name: pod
        object: objects/pod.yaml
        assertions:
          - violations: 0
  - name: expansion
    template: templates/rego.yaml
    constraint: constraints/plain.yaml
    expansion: expansion.yaml
    cases:
      - name: both
        object: objects/deployment.yaml
        assertions:
          - violations: 8
          - message: '\Q[Implied by pods] objects [{"apiVersion":"v1","kind":"Pod","metadata":{"labels":{"app":"web"},"name":"web-pod","namespace":"shop"},"spec":{}},null]\E'
      - name: another kind
        object: objects/pod.yaml
        assertions:
          - violations: 4
  - name: only generated objects
    template: templates/rego.yaml
    constraint: constraints/generated.yaml
    expansion: expansion.yaml
    cases:
      - name: deployment
        object: objects/deployment.yaml
        assertions:
          - violations: 4
          - message: '\Q[Implied by pods] request\E'
      - name: pod
        object: objects/pod.yaml
        assertions:
          - violations: 0
  - name: only originals
    template: templates/rego.yaml
    constraint: constraints/original.yaml
    expansion: expansion.yaml
    cases:
      - name: deployment
        object: objects/deployment.yaml
        assertions:
          - violations: 4
          - message: '\Qobjects [{"apiVersion":"apps/v1"\E'
  - name: multipleOf
    template: templates/rego.yaml
    constraint: constraints/step.yaml
    invalid: true
  - name: format
    template: templates/rego.yaml
    constraint: constraints/network.yaml
    invalid: true
  - name: required before defaults
    template: templates/rego.yaml
    constraint: constraints/limit.yaml
    invalid: true
  - name: null
    template: templates/rego.yaml
    constraint: constraints/empty.yaml
    invalid: true
  - name: the pattern of a namespace
    template: templates/rego.yaml
    constraint: constraints/capital.yaml
    invalid: true
