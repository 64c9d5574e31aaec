apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata:
  name: expirydate
spec:
  crd:
    spec:
      names:
        kind: ExpiryDate
  targets:
  - target: admission.k8s.gatekeeper.sh
    rego: |
      package expirydate

      expires := input.review.object.metadata.annotations.expires

      violation[{"msg": "expires must be a time"}] {
        not time.parse_rfc3339_ns(expires)
      }

      violation[{"msg": msg}] {
        time.parse_rfc3339_ns(expires) < time.now_ns()
        msg := sprintf("expired at %s", [time.format(time.now_ns())])
      }
