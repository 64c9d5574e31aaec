apiVersion: test.gatekeeper.sh/v1alpha1
kind: Suite
tests:
- name: expiry
  template: ../policies/expiry.yaml
  constraint: ../policies/first.yaml
  cases:
  - name: no time
    object: soon.yaml
    assertions: [{violations: 1, message: must be a time}]
  - name: expired by the flag
    object: dated.yaml
    assertions: [{violations: 1, message: "expired at 2100-01-01T00:00:00Z"}]
