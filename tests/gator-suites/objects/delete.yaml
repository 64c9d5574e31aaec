apiVersion: admission.k8s.io/v1
kind: AdmissionReview
request:
  operation: DELETE
  object: {kind: New}
  oldObject: {kind: Old}
