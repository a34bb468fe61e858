# shellcheck shell=bash
# What the tests of this folder share. Each works in a folder of its own, $work.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d -t clshrink-test-XXXXXX)
stop_server=(true)
trap '"${stop_server[@]}" || true; rm -rf "$work"' EXIT

fail() {
  echo "FAILED: $*"
  cat "$work/output" 2>/dev/null
  exit 1
}

skip() {
  [[ -z ${CLSHRINK_NO_SKIP:-} ]] || fail "may not skip: $*"
  echo "SKIPPED: $*"
  exit 77 # SKIP_RETURN_CODE in test/CMakeLists.txt
}

need() {
  local program
  for program; do
    command -v "$program" >/dev/null || skip "$program is not installed (scripts/setup remote)"
  done
}

# expect STATUS PATTERN COMMAND...
expect() {
  local wanted=$1 pattern=$2 status=0
  shift 2
  "$@" >"$work/output" 2>&1 || status=$?
  ((status == wanted)) || fail "exit status $status, not $wanted: $*"
  grep -Eq -- "$pattern" "$work/output" || fail "no '$pattern' from: $*"
}

eventually() {
  local deadline=$((SECONDS + 600))
  until "$@"; do
    ((SECONDS < deadline)) || fail "waited in vain for: $*"
    sleep 0.1
  done
}

example=$root/examples/pocl-assert.cl
assertion='Incoming edges to non-entry block'

# need_pocl_bug BUILD_FOLDER
need_pocl_bug() {
  (cd "$work" && POCL_CACHE_DIR=$work "$1/device-build" Portable "$example" '') >"$work/output" 2>&1 || true
  grep -q "$assertion" "$work/output" || skip "this system has no PoCL with the example's bug"
}

# is_smaller FILE OTHER, whatever their layout
is_smaller() { (($(tr -d ' \n' <"$1" | wc -c) < $(tr -d ' \n' <"$2" | wc -c))); }

# use_wine BUILD_FOLDER, once wine_server.sh has started the server
use_wine() {
  need wine x86_64-w64-mingw32-g++-posix
  export WINEDEBUG=-all,err+virtual,err+module,err+environ # only why a program does not start
  export WINEPREFIX=$1/windows/wine WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' POCL_CACHE_DIR=$work/pocl
  # shellcheck disable=SC2034 # the tests use it
  worker=(wine "$1/windows/clshrink-worker.exe")
}
