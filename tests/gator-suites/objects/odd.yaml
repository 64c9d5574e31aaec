apiVersion: admission.k8s.io/v1
kind: AdmissionReview
request:
  kind: {kind: Other}
  namespace: bank
  operation: update
  dryRun: false
  requestSubResource: status
  userInfo: {username: ann, groups: []}
  object: {kind: Pod, metadata: {namespace: shop}}
