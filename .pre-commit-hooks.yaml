# Each hook reads the paths in celadmit.yaml or in its `args`, not only the staged files: a policy needs its binding, a
# manifest needs its Namespace, and a changed policy can deny a manifest that did not change.
# With no celadmit.yaml, --or-default-paths stands for the folders `policies`, `tests` and `manifests`.
- id: celadmit-lint
  name: celadmit lint
  description: Report the mistakes in admission policies
  entry: celadmit lint
  args: [--or-default-paths]
  language: python
  files: \.(ya?ml|json|rego)$
  pass_filenames: false
  require_serial: true

- id: celadmit-test
  name: celadmit test
  description: Run the suites of admission policies
  entry: celadmit test
  args: [--or-default-paths]
  language: python
  files: \.(ya?ml|json|rego)$
  pass_filenames: false
  require_serial: true

- id: celadmit-check
  name: celadmit check
  description: Give the verdict that a cluster would give on manifests
  entry: celadmit check
  args: [--or-default-paths]
  language: python
  # A chart's templates and a kustomization's generators read files of these kinds too.
  files: (\.(ya?ml|json|rego|tpl|tgz|env|properties)|(^|/)(Kustomization|Chart\.lock))$
  pass_filenames: false
  require_serial: true
