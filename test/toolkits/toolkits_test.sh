#!/bin/bash
# What a user of CUDA or HIP does, on the real compilers.
# Usage: toolkits_test.sh BUILD_FOLDER hipcc|nvcc|nvcc_crash|nvcc_whole_crash|nvrtc|clang
# shellcheck source=test/remote/steps.sh
source "$(dirname "$0")/../remote/steps.sh"
build=$(realpath "$1") clshrink=$build/clshrink
cd "$work"

# need_toolkit WHAT TEST: sets $toolkit to the first that passes TEST, of the nvcc on the PATH and that of scripts/setup.
need_toolkit() {
  local nvcc
  for nvcc in "$(command -v nvcc)" "$root/build/cuda/bin/nvcc"; do
    [[ -x $nvcc ]] || continue
    toolkit=$(dirname "$(dirname "$(realpath "$nvcc")")")
    ! "$2" || { echo "Using $toolkit" && return; }
  done
  # Without micromamba, scripts/setup cannot install one.
  command -v micromamba >/dev/null || unset CLSHRINK_NO_SKIP
  skip "there is no $1, on the PATH or in build/cuda (scripts/setup cuda)"
}

crashes_on_example() {
  ! "$toolkit/bin/nvcc" -arch=sm_90a -cubin "$root/examples/cuda-crash.cu" >output 2>&1 && grep -q 'Segmentation fault\|signal 11' output
}

has_nvrtc() { compgen -G "$toolkit/lib*/libnvrtc.so*" >/dev/null; }

test_hipcc() {
  local command=(hipcc --offload-arch=gfx1032 -O2 -std=c++17 --cuda-device-only -S) message='Illegal instruction detected'
  [[ -d /usr/include/rocprim ]] || skip "hipcc and rocPRIM are not installed (scripts/setup cuda)"
  "${command[@]}" "$root/examples/hip-crash.hip" >output 2>&1 && skip "this hipcc lacks the example's bug"
  expect 0 "$message" "$clshrink" reduce "$root/examples/hip-crash.hip" --command "${command[*]} {options} {}" --quick -j 1 -o result
  expect 1 '^0$' grep -c rocprim result/reduced.hip
  (($(wc -w <result/reduced.hip) < 40)) || fail "the result is large: $(cat result/reduced.hip)"
  expect 0 Saved "$clshrink" report result --anonymise
  expect 0 'ROCm on gfx1032' cat result/report/report.md
  expect 0 'HIP version: ' cat result/report/report.md
  unzip -q result/report/repro.zip
  expect 1 "$message" "${command[@]}" kernel.hip
}

# On any version.
test_nvcc() {
  need_toolkit nvcc true
  cat >table.cu <<'END'
__global__ void innocent(int *data) { *data = 1; }
// clshrink: keep
__global__ void spread(int *data) {
  __shared__ int table[SIZE];
  table[threadIdx.x] = data[0];
  __syncthreads();
  data[threadIdx.x] = table[blockIdx.x];
}
END
  local target=(--command "$toolkit/bin/nvcc -cubin {options} {}")
  expect 0 builds "$clshrink" check table.cu "${target[@]}" --options=-DSIZE=64
  expect 0 resource-limit "$clshrink" reduce table.cu "${target[@]}" --options=-DSIZE=100000 --quick -j 1 -o result
  expect 1 '^0$' grep -c innocent result/reduced.cu
  expect 0 Saved "$clshrink" report result
  unzip -q result/report/repro.zip kernel.ptx
  grep '^ptxas .* kernel.ptx' result/report/report.md >step.sh
  PATH=$toolkit/bin:$PATH expect 255 'too much shared data' sh step.sh
  expect 0 builds "$clshrink" check -- "$toolkit/bin/nvcc" --generate-dependencies-with-compile --dependency-output o/k.d \
    -Xcompiler -DSIZE=64 -cubin table.cu -o o/k.cubin
}

# reduce_crash LINE..., which go before the example
reduce_crash() {
  need_toolkit "nvcc with the example's bug" crashes_on_example
  mkdir project
  printf '%s\n' "$@" | cat - "$root/examples/cuda-crash.cu" >project/pick.cpp
  echo '-DUNUSED=1 -isystem=.' >project/includes.rsp
  cat >compile_commands.json <<END
[{"directory": "$work/project", "file": "pick.cpp",
  "command": "$toolkit/bin/nvcc --options-file includes.rsp -arch=sm_90a -MD -MF x/pick.d -x cu -cubin pick.cpp -o x/pick.o"}]
END
  expect 0 'crash at cicc: SIGSEGV in cicc\+0x' "$clshrink" reduce project/pick.cpp --compile-commands . --quick -j 1 -o result
  expect 0 Saved "$clshrink" report result
  expect 0 "$("$toolkit/bin/nvcc" --version | grep -o 'release [0-9.]*')" cat result/report/report.md
  expect 0 'The stage that fails is cicc' cat result/report/report.md
  expect 2 'has no command for' "$clshrink" check "$root/examples/cuda-crash.cu" --compile-commands .
}

# This crash comes from damaged memory, so even a cut of innocent code may move it. test_nvcc checks the cutting.
test_nvcc_crash() {
  reduce_crash '// clshrink: keep'
}

test_nvcc_whole_crash() {
  reduce_crash ''
  expect 1 '^0$' grep -c 'printf\|template' result/reduced.cu
}

test_nvrtc() {
  need_toolkit NVRTC has_nvrtc
  mkdir kernels
  cat >kernels/table.cu <<'END'
#include <cuda_fp16.h>
template <int n> __global__ void spread(__half *data) {
  __shared__ __half table[n];
  table[threadIdx.x] = data[0];
  __syncthreads();
  data[threadIdx.x] = table[blockIdx.x];
}
template __global__ void spread<SIZE>(__half *);
END
  cp "$root/examples/pocl-assert.cl" kernels
  export CUDA_PATH=$toolkit
  expect 0 builds "$clshrink" check kernels/table.cu --nvrtc sm_90 --options=-DSIZE=64
  expect 1 source-error "$clshrink" check kernels/table.cu --nvrtc sm_90
  grep -v SIZE kernels/table.cu >generic.cu
  expect 0 builds "$clshrink" check generic.cu --nvrtc sm_90
  expect 0 'too much shared data' "$clshrink" triage generic.cu --nvrtc 'sm_90;spread<64>; &spread<100000>' -j 1 -o named
  expect 1 '^0$' grep -c template named/reduced.cu
  expect 3 'NVRTC .* is not in' "$clshrink" check kernels/table.cu --nvrtc "sm_90,$work"
  expect 0 'resource-limit' "$clshrink" batch kernels --nvrtc sm_90 --options=-DSIZE=100000 -j 1 -o night
  expect 1 '^0$' grep -c pocl-assert night/summary.json
  unzip -q night/results/*/report/repro.zip
  grep -E '^(cuda=|cc |\./repro)' night/results/*/report/report.md >steps.sh
  expect 1 'too much shared data' sh steps.sh
}

# With no toolkit at all.
test_clang() {
  local command=(clang++-19 -x cuda -nocudainc -nocudalib --cuda-gpu-arch=sm_80 --cuda-device-only -O2 -S)
  cat >secret.h <<'END'
#pragma once
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
namespace secret {
template <class SecretWord> struct SecretFlag {
  SecretWord *secret_word;
  __device__ void secret_raise(SecretWord value) const { __atomic_store_n(secret_word, value, __ATOMIC_SEQ_CST); }
  __device__ SecretWord secret_peek() const { return *secret_word; }
};
}
END
  cat >publish.cu <<'END'
#include <stdint.h>
#include "secret.h"
template <class T> __global__ void secret_publish(secret::SecretFlag<T> ready, T *data) {
  data[0] = ready.secret_peek();
  ready.secret_raise(1);
}
template __global__ void secret_publish<uint32_t>(secret::SecretFlag<uint32_t>, uint32_t *);
END
  expect 0 'Cannot select' "$clshrink" triage publish.cu --command "${command[*]} {options} {}" --anonymise -j 1 -o result
  expect 1 '^0$' grep -c 'template\|peek' result/reduced.cu
  expect 1 '^0$' grep -ci secret result/report/report.md
  expect 1 AtomicStore "${command[@]}" result/report/kernel.cu.txt

  expect 2 'takes only OpenCL C' "$clshrink" check publish.cu --device pocl
  expect 2 'only for OpenCL C' "$clshrink" check publish.cu --command "${command[*]} {}" --wrong-result
}

"test_$2"
