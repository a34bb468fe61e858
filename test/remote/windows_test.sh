#!/bin/bash
# What a user on Windows does, under Wine.
# Usage: windows_test.sh BUILD_FOLDER slow|hungry|crash|wrong_result|library|nvrtc|wsl
# shellcheck source=test/remote/steps.sh
source "$(dirname "$0")/steps.sh"
build=$(realpath "$1") clshrink=$build/clshrink sources=$root/test/remote/windows
use_wine "$build"
cd "$work"

# As the report's steps say for MinGW.
compile() { x86_64-w64-mingw32-gcc-posix -I "$build/windows/include" "$@" "$WINEPREFIX/drive_c/windows/system32/opencl.dll"; }

unpack_report() {
  expect 0 '```powershell' cat "$1/report/report.md"
  unzip -qo "$1/report/repro.zip" -d vendor
  cd vendor
}

law='grows as size\^[12]'

# blows_up slow|hungry PATTERN LIMIT..., on kernel.cl
blows_up() {
  x86_64-w64-mingw32-g++-posix -std=c++20 -static -s "$sources/compiler.cpp" -o compiler.exe
  expect 0 "$2" "$clshrink" reduce kernel.cl --command "$work/compiler.exe $1 {} {options}" "${@:3}" \
    --worker "${worker[*]}" -j 1 -o result
  expect 0 'compiler.exe\+0x' cat result/result.json
  expect 0 COPIES cat result/reduced.cl
  expect 0 % cat result/reduced.cl
  is_smaller <(grep -v '^#' result/reduced.cl) kernel.cl || fail "the result is no smaller"
}

write_remainders() {
  {
    echo 'kernel void mix(global uint *state) {'
    seq -f '  *state %%= %g;' 3 $(($1 + 2))
    echo '}'
  } >kernel.cl
}

# Shorter builds give too few samples on a busy machine.
test_slow() {
  write_remainders 500
  blows_up slow "$law" --timeout 4s
}

test_hungry() {
  cat >kernel.cl <<'END'
kernel void mix(global uint *state, global const uint *keys, uint modulus) {
#pragma unroll
  for (int round = 0; round < 250; round++) {
    state[0] = state[1] + keys[round] + state[2] + 7;
    state[1] = state[0] % modulus;
    state[2] = (state[2] + state[1] + keys[3]) ^ state[0];
    state[3] = state[2] % state[1];
  }
}
END
  blows_up hungry "$law" --max-memory 300M
  expect 0 Saved "$clshrink" report result
  unpack_report result
  compile limit.c -o limit.exe
  expect 1 'FAILED: over the limit' wine limit.exe ../compiler.exe hungry kernel.cl
  expect 0 'Within the limit' wine limit.exe ../compiler.exe hungry kernel.cl -DCOPIES=1
}

capture() {
  compile "$sources/host.c" -o host.exe
  expect 0 "$1" "$clshrink" capture --data --worker "${worker[*]}" -o 'captured é' -- ./host.exe "${@:2}"
}

test_crash() {
  need_pocl_bug "$build"
  mkdir include
  cat >include/sweep.h <<'END'
void sweep(global uint *cells, uint sweeps) {
  cells[get_global_id(0)] += 2;
  // clshrink: keep
  if (sweeps & 1) goto black;
red:
  barrier(CLK_LOCAL_MEM_FENCE);
black:
  if (--sweeps) goto red;
}
END
  printf '#include "sweep.h"\r\nkernel void smooth(global uint *cells, global uint *n) { sweep(cells, *n); }\r\n' >kernel.cl
  capture 'ended during the launch of smooth' kernel.cl '-I include' smooth
  rm -r include
  expect 0 "$assertion" "$clshrink" reduce captured*/smooth-* --quick -j 1 -o result
  expect 1 '^0$' grep -c 'cells\[' result/reduced.cl
  expect 0 Saved "$clshrink" report result
  unpack_report result
  compile repro.c -o repro.exe
  wine repro.exe >"$work/output" 2>&1 && fail "repro.exe has succeeded"
  grep -q "$assertion" "$work/output" || fail "repro.exe does not show the assertion"
}

test_wrong_result() {
  need_pocl_bug "$build"
  # Only the weights can go, since end_to_end/wrong_result_test reduces the whole example.
  cat >kernel.cl <<'END'
// clshrink: keep
kernel void label(global uint *labels, global const uint *weights) {
  uint item = get_global_id(0), group = get_group_id(0), label = item;
  if (group) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item % 3u)
      if ((group & 3u) % 3u) label = group;
  }
  while (8u & group) {}
  labels[item] = label;
  // clshrink: end
  labels[item] += weights[item];
}
END
  capture 'none failed' kernel.cl -w label
  expect 0 '7000 +7001' od -t u4 captured*/label-*/launches/label/1.bin
  expect 0 wrong-result "$clshrink" reduce captured*/label-* --wrong-result --quick -j 1 -o result
  expect 1 '^0$' grep -c 'weights\[' result/reduced.cl
  expect 0 Saved "$clshrink" report result
  unpack_report result
  compile repro.c -o repro.exe
  expect 1 'the result is wrong' wine repro.exe
}

test_library() {
  export OCL_ICD_VENDORS=$build/fake-vendors # the library at fault acts on Wine's OpenCL.dll, whatever the driver
  mkdir 'other product'
  compile -shared "$sources/plugin.c" -o 'other product/a.dll'
  for name in b c e f; do cp 'other product/a.dll' "other product/$name.dll"; done
  compile -shared -DHARMFUL "$sources/plugin.c" -o 'other product/d.dll'
  capture 'clCreateContext returned.*OUT_OF_HOST_MEMORY' "$root/examples/pocl-wrong.cl" -w label 'other product'/?.dll
  expect 0 'This library brings' "$clshrink" explain captured*/context-*
  [[ $(grep -o '[a-f]\.dll' output) == d.dll ]] || fail "d.dll alone should be named"
  expect 0 'with d.dll' "$clshrink" report captured*/context-*
  unpack_report captured*/context-*
  compile repro.c -o repro.exe
  expect 0 'Every call succeeded' wine repro.exe
  expect 1 'clCreateContext returned -6' wine repro.exe "+$(winepath -w '../other product/d.dll' 2>/dev/null)"
}

# The toolkit is laid out as CUDA 13's is.
test_nvrtc() {
  mkdir -p cuda/bin/x64 cuda/include
  touch cuda/include/nvrtc.h
  compile -shared "$sources/nvrtc.c" -o cuda/bin/x64/nvrtc64_130_0.dll
  cp cuda/bin/x64/{nvrtc64_130_0,nvrtc-builtins64_130}.dll
  local check=("$clshrink" check kernel.cu --nvrtc "sm_90,Z:${work//\//\\}\\cuda" --worker "${worker[*]}") name
  echo '__global__ void builds() {}' >kernel.cu
  expect 0 'Outcome: *builds' "${check[@]}"
  for name in fails_fast_here fails_fast_there aborts calls_null; do
    echo "__global__ void $name() {}" >kernel.cu
    expect 1 'Signature:.*exception 0xC0000(409|005) in nvrtc64_130_0.dll\+0x' "${check[@]}"
    grep Signature output >>signatures
  done
  [[ $(sort -u signatures | wc -l) == 4 ]] || fail "four crashes should have four signatures: $(cat signatures)"
}

# WSL runs an .exe as any other program, and has wslpath. Here C: is the folder c.
test_wsl() {
  mkdir -p wsl/windows c/inc c/src
  cp "$clshrink" wsl
  ln -s "$build"/clshrink-{worker,passes} wsl
  cat >wsl/wslpath <<END
#!/bin/bash
path=\${2//\\\\//}
if [[ \$1 == -u ]]; then echo "$work/c\${path#C:}"; else echo "Z:\${2//\\//\\\\}"; fi
END
  chmod +x wsl/wslpath
  export WSL_DISTRO_NAME=Debian PATH=$work/wsl:$PATH
  expect 0 'not listed.*build-windows-worker' clshrink devices
  local first_of_windows
  first_of_windows=$(grep -c '^[0-9]' output)

  printf '#!/bin/bash\nexec %s "$@"\n' "${worker[*]@Q}" >wsl/windows/clshrink-worker.exe
  chmod +x wsl/windows/clshrink-worker.exe
  expect 0 "^$first_of_windows .*on Windows" clshrink devices

  echo '#define BROKEN _Pragma("clang __debug crash")' >c/inc/broken.h
  printf '#include "broken.h"\nBROKEN\n' >c/src/k.cl
  for device in pocl "$first_of_windows"; do
    expect 0 crash clshrink reduce 'C:\src\k.cl' --options='-IC:\inc\ -w' --device "$device" --quick -j 1 -o "C:\\$device"
    expect 0 '"os": "Windows' cat "c/$device/result.json"
  done
  expect 2 'single quotes' clshrink check C:srck.cl

  compile "$sources/host.c" -o c/host.exe
  expect 0 'Captured 1 build' clshrink capture -o 'C:\captured' -- c/host.exe "$root/examples/pocl-wrong.cl" -w label
  expect 0 builds clshrink check c/captured/label-*
}

"test_$2"
