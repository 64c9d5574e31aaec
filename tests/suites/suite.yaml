# yaml-language-server: $schema=../../app/suite.schema.json
apiVersion: celadmit.dev/v1
kind: Suite
metadata: {name: scaling}
cluster:
- {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {frozen: "yes"}}}
cases:
- name: replicas default to one
  object: web.yaml
  expect: {verdict: allow, annotations: {scaling/replicas: "1"}}
- name: an update sees the old object
  object: web.yaml
  oldObject: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2}}
  expect: {verdict: deny, message: no scaling down}
- name: others may not delete
  operation: DELETE
  oldObject: web.yaml
  user: {username: intern}
  expect: {verdict: deny, message: intern may not delete web}
- name: operators may delete
  oldObject: web.yaml
  user: {username: intern, groups: [operators]}
  expect: allow
- name: an old object keeps its status
  oldObject: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, status: {readyReplicas: 1}}
  user: {groups: [operators]}
  expect: {verdict: deny, message: it is still serving}
- name: the suite's namespace is frozen
  object: web.yaml
  namespace: shop
  expect: {verdict: deny, message: the namespace is frozen}
- name: a case replaces the suite's namespace
  object: web.yaml
  namespace: shop
  cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: shop}}]
  expect: allow
