#!/usr/bin/env bash
# Puts a released binary in $RUNNER_TEMP/celadmit/bin. Where there is none, sets the output `build-key`, under which a
# build from source is cached.
set -euo pipefail

fail() {
    echo "::error title=celadmit::$1"
    exit 2
}

sha256=(sha256sum)
command -v sha256sum >/dev/null || sha256=(shasum -a 256)

no_release() {
    [[ -z $INPUT_VERSION$INPUT_SHA256 ]] || fail "$1, so the inputs 'version' and 'sha256' cannot be met"
    echo "Using a build from source: $1."
    cd "$GITHUB_ACTION_PATH"
    sources=$(find . \( -name .git -o -name target \) -prune -o -type f -print0 | LC_ALL=C sort -z |
        xargs -0 "${sha256[@]}" | "${sha256[@]}")
    echo "build-key=celadmit-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-${sources%% *}" >>"$GITHUB_OUTPUT"
    exit 0
}

# Saves a file of the release, and returns 1 if the release has no such file.
fetch() {
    local url=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version/$1 status
    status=$(curl --silent --show-error --location --retry 3 --connect-timeout 30 --output "$1" \
        --write-out '%{http_code}' "$url") || fail "cannot download $url"
    [[ $status == 200 || $status == 404 ]] || fail "cannot download $url: HTTP status $status"
    [[ $status == 200 ]]
}

mkdir -p "$RUNNER_TEMP/celadmit/bin"
echo "$RUNNER_TEMP/celadmit/bin" >>"$GITHUB_PATH"

number='[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.]+)?'
[[ $INPUT_VERSION =~ ^(v?$number)?$ ]] || fail "the input 'version' must be a release's number, such as 0.1.0"
[[ $INPUT_SHA256 =~ ^([0-9a-fA-F]{64})?$ ]] || fail "the input 'sha256' must be 64 hexadecimal digits"
[[ -n $ACTION_REPOSITORY ]] || no_release "the action runs from a local folder"
[[ -n $INPUT_VERSION || $ACTION_REF =~ ^v$number$ ]] || no_release "the action's ref is not a release's tag"
version=${INPUT_VERSION:-$ACTION_REF}
version=${version#v}

case $RUNNER_OS-$RUNNER_ARCH in
Linux-X64) target=x86_64-unknown-linux-gnu ;;
Linux-ARM64) target=aarch64-unknown-linux-gnu ;;
macOS-X64) target=x86_64-apple-darwin ;;
macOS-ARM64) target=aarch64-apple-darwin ;;
Windows-X64) target=x86_64-pc-windows-msvc ;;
*) no_release "no binary is released for $RUNNER_OS on $RUNNER_ARCH" ;;
esac
archive=celadmit-$target.tar.gz

cd "$RUNNER_TEMP/celadmit"
fetch "$archive" || no_release "$ACTION_REPOSITORY has no release v$version with $archive"
expected=$(tr A-F a-f <<<"$INPUT_SHA256")
if [[ -z $expected ]]; then
    fetch SHA256SUMS || fail "release v$version has no SHA256SUMS to verify $archive with"
    expected=$(awk -v name="$archive" '$2 == name { print $1; exit }' SHA256SUMS)
    [[ -n $expected ]] || fail "the SHA256SUMS of release v$version does not list $archive"
fi
found=$("${sha256[@]}" <"$archive")
[[ ${found%% *} == "$expected" ]] || fail "$archive has the SHA-256 ${found%% *}, and should have $expected"
tar -xzf "$archive" -C bin
echo "Using release v$version."
