apiVersion: celadmit.dev/v1
kind: Suite
now: 2099-06-01T02:00:00.5+02:00
cases:
- name: the suite's time
  object: dated.yaml
  expect: {message: "expired at 2099-06-01T00:00:00.5Z"}
- name: the case's time
  now: 1969-01-01T00:00:00Z
  object: dated.yaml
  expect: allow
---
apiVersion: celadmit.dev/v1
kind: Suite
cases:
- name: the flag's time
  object: dated.yaml
  expect: {message: "expired at 2100-01-01T00:00:00Z"}
