apiVersion: admission.k8s.io/v1
kind: AdmissionReview
request:
  oldObject: {kind: Pod}
