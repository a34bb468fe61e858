#!/bin/bash
# Judges and reduces kernels on PoCL through a worker behind ssh, or the Windows worker under Wine.
# Usage: worker_test.sh BUILD_FOLDER ssh|wine [FLAGS FOR REDUCE...]
# shellcheck source=test/remote/steps.sh
source "$(dirname "$0")/steps.sh"
build=$(realpath "$1") route=$2
shift 2
clshrink=$build/clshrink

# An sshd of our own, on the loopback address, that lets in one key made for this test.
start_ssh() {
  need /usr/sbin/sshd ssh python3
  ((EUID != 0)) || mkdir -p /run/sshd
  ssh-keygen -q -t ed25519 -N '' -f "$work/host"
  ssh-keygen -q -t ed25519 -N '' -f "$work/user"
  local port
  port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
  echo "[127.0.0.1]:$port $(<"$work/host.pub")" >"$work/known_hosts"
  /usr/sbin/sshd -f /dev/null -h "$work/host" -E "$work/sshd.log" -o "ListenAddress=127.0.0.1:$port" \
    -o "PidFile=$work/sshd.pid" -o "AuthorizedKeysFile=$work/user.pub" -o AuthenticationMethods=publickey -o StrictModes=no
  eventually test -s "$work/sshd.pid"
  stop_server=(kill "$(<"$work/sshd.pid")")
  worker=(ssh -F none -T -p "$port" -i "$work/user" -o IdentitiesOnly=yes -o IdentityAgent=none -o BatchMode=yes
    -o "UserKnownHostsFile=$work/known_hosts" 127.0.0.1 "$build/clshrink-worker")
}

need_pocl_bug "$build"
if [[ $route == wine ]]; then use_wine "$build"; else start_ssh; fi
system=$([[ $route == wine ]] && echo Windows || echo Linux)

# The line to the worker, which can be cut.
cat >"$work/line" <<END
#!/bin/bash
[[ ! -e $work/down ]] || exit 255
echo \$\$ >>$work/lines
LINE=$work exec ${worker[*]@Q}
END
chmod +x "$work/line"
target=(--device pocl --worker "$work/line")

expect 0 "$system" "$clshrink" devices --json --worker "$work/line"

echo 'constant int table[1 << 29] = {1}; kernel void k(global int *p) { *p = table[*p]; }' >"$work/large.cl"
expect 1 '"outcome": ?"memory"' "$clshrink" check "$work/large.cl" "${target[@]}" --max-memory 400M --json
expect 1 '"outcome": ?"time"' "$clshrink" check "$root/examples/intel-memory.cl" "${target[@]}" --timeout 2s --json
echo '#pragma clang __debug crash' >"$work/crash.cl"
expect 1 '"outcome": ?"crash"' "$clshrink" check "$work/crash.cl" "${target[@]}" --json

# Cut the line once the reduction has made its first gain.
reduce=("$clshrink" reduce "$example" "${target[@]}" -j 1 -o "$work/result")
cut_line() {
  eventually has_gained
  touch "$work/down"
  local pid
  while read -r pid; do
    ! grep -qsz "^LINE=$work$" "/proc/$pid/environ" || kill -KILL "$pid"
  done <"$work/lines"
}
has_gained() {
  [[ -f $work/first.cl ]] || cp "$work/result/reduced.cl" "$work/first.cl" 2>/dev/null || return 1
  is_smaller "$work/result/reduced.cl" "$work/first.cl"
}
cut_line &
expect 3 worker "${reduce[@]}"
wait $!
cp "$work/result/reduced.cl" "$work/at-the-cut.cl"
expect 1 "$assertion" "$clshrink" check "$work/at-the-cut.cl" --device pocl

rm "$work/down"
expect 0 "$assertion" "${reduce[@]}" "$@"
cat "$work/output"
! is_smaller "$work/at-the-cut.cl" "$work/result/reduced.cl" || fail "what was gained before the cut is lost"
expect 1 "$assertion" "$clshrink" check "$work/result/reduced.cl" --device pocl
