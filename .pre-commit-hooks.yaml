# Each hook reads the paths in its `args`, not only the staged files: a policy needs its binding, a manifest needs its
# Namespace, and a changed policy can deny a manifest that did not change.
- id: celadmit-lint
  name: celadmit lint
  description: Report the mistakes in admission policies
  entry: celadmit lint
  args: [policies]
  language: python
  files: \.(ya?ml|json|rego)$
  pass_filenames: false
  require_serial: true

- id: celadmit-test
  name: celadmit test
  description: Run the suites of admission policies
  entry: celadmit test
  args: [--policies, policies, tests]
  language: python
  files: \.(ya?ml|json|rego)$
  pass_filenames: false
  require_serial: true

- id: celadmit-check
  name: celadmit check
  description: Give the verdict that a cluster would give on manifests
  entry: celadmit check
  args: [--policies, policies, manifests]
  language: python
  files: \.(ya?ml|json|rego)$
  pass_filenames: false
  require_serial: true
