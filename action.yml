name: celadmit
description: Lints and tests Kubernetes admission policies, and checks manifests against them with no cluster
branding: {icon: shield, color: blue}

inputs:
  config:
    description: The configuration file, or `none`. By default, celadmit.yaml if the repository has one. The other inputs replace its keys.
  policies:
    description: Files or folders of policies, one on each line. They are linted, and the tests and manifests run against them.
  tests:
    description: Files or folders of suites, one on each line.
  manifests:
    description: Files or folders of manifests, one on each line.
  lint-args:
    description: More options for `celadmit lint`, separated by white space.
  test-args:
    description: More options for `celadmit test`, separated by white space.
  check-args:
    description: More options for `celadmit check`, separated by white space.
  sarif:
    description: A folder in which to write lint.sarif and check.sarif.
  version:
    description: The release to download, such as 0.1.0. By default, the release that the action's tag names, or else a build from source.
  sha256:
    description: The SHA-256 that the release's archive must have. By default, the one in the release's SHA256SUMS.

outputs:
  lint-sarif:
    description: The path of the SARIF log of `celadmit lint`, if one was written.
    value: ${{ steps.run.outputs.lint-sarif }}
  check-sarif:
    description: The path of the SARIF log of `celadmit check`, if one was written.
    value: ${{ steps.run.outputs.check-sarif }}

runs:
  using: composite
  steps:
    - id: download
      name: Download celadmit
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/download.sh"
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_SHA256: ${{ inputs.sha256 }}

    - id: restore
      name: Restore an earlier build
      if: steps.download.outputs.build-key != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/celadmit/bin
        key: ${{ steps.download.outputs.build-key }}

    - name: Build celadmit
      if: steps.download.outputs.build-key != '' && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/build.sh"

    # Saved at once, because a job that finds a violation fails, and a failed job saves no cache at its end.
    - name: Save the build
      if: steps.download.outputs.build-key != '' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/celadmit/bin
        key: ${{ steps.download.outputs.build-key }}

    - id: run
      name: Run celadmit
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/run.sh"
      env:
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_POLICIES: ${{ inputs.policies }}
        INPUT_TESTS: ${{ inputs.tests }}
        INPUT_MANIFESTS: ${{ inputs.manifests }}
        INPUT_LINT_ARGS: ${{ inputs.lint-args }}
        INPUT_TEST_ARGS: ${{ inputs.test-args }}
        INPUT_CHECK_ARGS: ${{ inputs.check-args }}
        INPUT_SARIF: ${{ inputs.sarif }}
