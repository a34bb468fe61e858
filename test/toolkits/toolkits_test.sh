#!/bin/bash
# What a user of CUDA or HIP does, on the real compilers. Usage: toolkits_test.sh BUILD_FOLDER hipcc|nvcc|nvrtc|clang
# shellcheck source=test/remote/steps.sh
source "$(dirname "$0")/../remote/steps.sh"
build=$(realpath "$1") clshrink=$build/clshrink toolkit=$root/build/cuda
cd "$work"

need_toolkit() {
  # Without micromamba, scripts/setup cannot install it.
  command -v micromamba >/dev/null || unset CLSHRINK_NO_SKIP
  [[ -x $toolkit/bin/nvcc ]] || skip "nvcc is not installed (scripts/setup cuda)"
}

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

test_nvcc() {
  need_toolkit
  mkdir project && cp "$root/examples/cuda-crash.cu" project/pick.cpp
  echo '-DUNUSED=1 -isystem=.' >project/includes.rsp
  cat >compile_commands.json <<END
[{"directory": "$work/project", "file": "pick.cpp",
  "command": "$toolkit/bin/nvcc --options-file includes.rsp -arch=sm_90a -MD -MF x/pick.d -x cu -cubin pick.cpp -o x/pick.o"}]
END
  expect 0 'crash at cicc: SIGSEGV in cicc\+0x' "$clshrink" reduce project/pick.cpp --compile-commands . --budget 25s -j 1 -o result
  is_smaller result/reduced.cu project/pick.cpp || fail "nothing is cut"
  expect 0 Saved "$clshrink" report result
  expect 0 'release 13\.2' cat result/report/report.md
  expect 0 'The stage that fails is cicc' cat result/report/report.md
  expect 2 'has no command for' "$clshrink" check "$root/examples/cuda-crash.cu" --compile-commands .
}

test_nvrtc() {
  need_toolkit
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
