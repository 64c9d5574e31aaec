#!/usr/bin/env bash
# Runs lint, test and check on the action's inputs and the configuration file, each even if another fails, and exits with
# the highest status.
# There is no `set -u`, since to macOS's bash 3.2 an empty array is unset.
set -eo pipefail

# Sets `paths` to the lines of $1 that are not blank, without the white space around them.
read_paths() {
    local line
    paths=()
    while read -r line; do
        [[ -z $line ]] || paths+=("$line")
    done <<<"$1"
}

# Sets `arguments` for the command $1 from its options $2 and its paths $3. Returns 1 if it has no path to run on.
prepare() {
    read -r -d '' -a arguments <<<"$2" || true
    read_paths "$3"
    if [[ ${#paths[@]} == 0 && $'\n'$configured != *$'\n'"celadmit $1 "* ]]; then
        if [[ ${#arguments[@]} != 0 ]]; then
            echo "::error title=celadmit::the input '$1-args' is given, but not the input '$4'"
            worst=2
        fi
        return 1
    fi
    ran=true
    [[ $1 == lint ]] || arguments+=("${policies[@]}")
    has_options=${#arguments[@]}
    arguments+=("${config[@]}" -- "${paths[@]}")
}

# Sets `config` to the option that chooses the file, and `configured` to the command lines that the file stands for.
# With no file, it asks nothing of celadmit, which may be a release that reads none.
read_configuration() {
    config=() configured='' has_file=false
    if [[ $INPUT_CONFIG == none ]]; then
        [[ ! -f celadmit.yaml && ! -f celadmit.yml ]] || config=(--no-config)
    elif [[ -n $INPUT_CONFIG || -f celadmit.yaml || -f celadmit.yml ]]; then
        [[ -z $INPUT_CONFIG ]] || config=("--config=$INPUT_CONFIG")
        if ! configured=$(celadmit config "${config[@]}" </dev/null 2>&1); then
            echo "::error title=celadmit::${configured//$'\n'/%0A}"
            exit 2
        fi
        [[ $configured != "note: using "* ]] || has_file=true
    fi
}

note_status() {
    [[ $1 -le $worst ]] || worst=$1
}

# Runs the command $1 for its annotations, and again for its SARIF log if that is wanted.
annotate() {
    celadmit "$1" --format github "${arguments[@]}" </dev/null || note_status $?
    [[ -n $INPUT_SARIF ]] || return 0
    local log=$INPUT_SARIF/$1.sarif
    mkdir -p -- "$INPUT_SARIF"
    # The first run has shown what this one would say on standard error.
    celadmit "$1" --format sarif "${arguments[@]}" </dev/null >"$log" 2>/dev/null || note_status $?
    if [[ -s $log ]]; then
        echo "$1-sarif=$log" >>"$GITHUB_OUTPUT"
    else
        rm -- "$log"
    fi
}

worst=0 ran=false
read -r INPUT_SARIF <<<"$INPUT_SARIF"
read -r INPUT_CONFIG <<<"$INPUT_CONFIG"
read_paths "$INPUT_POLICIES"
policies=("${paths[@]/#/--policies=}")

celadmit --version
read_configuration
if prepare lint "$INPUT_LINT_ARGS" "$INPUT_POLICIES" policies; then
    annotate lint
fi
if prepare test "$INPUT_TEST_ARGS" "$INPUT_TESTS" tests; then
    # The report is plain text, in which a suite's name must not become a workflow command.
    token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n') status=0
    echo "::stop-commands::$token"
    celadmit test "${arguments[@]}" </dev/null 2>&1 || status=$?
    echo "::$token::"
    [[ $status == 0 ]] || echo "::error title=celadmit test::the suites did not pass; the log has the report"
    note_status $status
fi
if prepare check "$INPUT_CHECK_ARGS" "$INPUT_MANIFESTS" manifests; then
    # `check` would only validate, and a gate that has forgotten its policies would pass. With a file, it refuses that itself.
    if [[ $has_options == 0 && $has_file == false ]]; then
        echo "::error title=celadmit::check has no --policies: give the input 'policies', or any 'check-args' to validate alone"
        note_status 2
    else
        annotate check
    fi
elif $has_file; then
    echo "::notice title=celadmit::no manifests were checked: give 'paths' under 'check' in the configuration file"
fi
$ran || echo "::notice title=celadmit::no policies, tests or manifests are given, so nothing was checked; celadmit is on PATH"
exit "$worst"
