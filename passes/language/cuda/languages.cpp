// CUDA, and HIP as what differs from it.
#include "passes/language/cuda/command_line.h"
#include "passes/language/language.h"

namespace clshrink::passes {
namespace {

// Enough to parse most kernels where the toolkit's headers are missing, or where the compiler reads none.
constexpr const char* bare_keywords = R"(
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __align__(n) __attribute__((aligned(n)))
typedef __SIZE_TYPE__ size_t;
extern const __device__ struct { unsigned x, y, z; } threadIdx, blockIdx, blockDim, gridDim;
)";

// NVRTC has no C library, so its kernels declare the C library's types in their own ways.
constexpr const char* cuda_first_lines = R"(
#if __has_include(<cuda_runtime.h>) && __has_include(<crt/host_defines.h>)
#ifdef CLSHRINK_NVRTC
#define ulong __ulong
#define int64_t __int64
#define uint64_t __uint64
#endif
#define _CG_CLUSTER_INTRINSICS_AVAILABLE
#include <__clang_cuda_runtime_wrapper.h>
#ifdef CLSHRINK_NVRTC
#undef ulong
#undef int64_t
#undef uint64_t
#endif
#else
#define __CUDACC__
#include <clshrink_keywords.h>
#endif
#ifdef CLSHRINK_DEFAULT_DEVICE
#pragma clang force_cuda_host_device begin
#endif
)";

constexpr const char* cuda_targets_first_lines = R"(
#if defined __CUDACC_RTC__ || !__has_include(<cuda_runtime.h>)
#elif defined __NVCC__
#include <cuda_runtime.h>
#else
#include <__clang_cuda_runtime_wrapper.h>
#endif
)";

constexpr const char* hip_first_lines = R"(
#if __has_include(<hip/hip_runtime.h>)
#include <__clang_hip_runtime_wrapper.h>
#else
#include <clshrink_keywords.h>
#endif
)";

constexpr const char* hip_targets_first_lines = R"(
#if __has_include(<hip/hip_runtime.h>)
#include <__clang_hip_runtime_wrapper.h>
#endif
)";

Toolkit cuda_toolkit() {
  return {.own_folders = {"cuda", "nv", "crt", "cooperative_groups", "hip", "hsa", "bits", "ext", "tr1", "experimental",
                          "sys", "gnu", "linux", "asm", "arpa", "net", "netinet"},
          // Clang's wrapper wants two headers that not every toolkit has.
          .our_headers = {{"clshrink_keywords.h", bare_keywords},
                          {"texture_fetch_functions.h", ""},
                          {"curand_mtgp32_kernel.h", ""}},
          .first_lines = cuda_first_lines,
          .targets_first_lines = cuda_targets_first_lines,
          .keywords = {"__global__", "__device__", "__host__", "__shared__", "__constant__", "__managed__",
                       "__grid_constant__", "__forceinline__", "__noinline__", "__restrict__", "__launch_bounds__",
                       "__maxnreg__", "__cluster_dims__", "__align__", "__builtin_align__"},
          .macros_to_ask = {"__CUDACC__", "__NVCC__", "__CUDACC_RTC__", "__CUDACC_VER_MAJOR__", "__CUDACC_VER_MINOR__",
                            "__CUDACC_VER_BUILD__", "__CUDA_ARCH__", "__CUDA_ARCH_LIST__", "__CUDACC_RDC__",
                            "__CUDACC_EXTENDED_LAMBDA__", "__CUDACC_RELAXED_CONSTEXPR__", "__CUDACC_DEBUG__",
                            "__NVCC_DIAG_PRAGMA_SUPPORT__", "__CUDA__", "__NVPTX__", "__HIP__", "__HIPCC__",
                            "__STRICT_ANSI__", "__OPTIMIZE__"}};
}

}  // namespace

const Language& cuda() {
  static const Language language{
      .name = "CUDA",
      .extensions = {".cu"},
      // The command may link a program.
      .empty_kernel = "__attribute__((device)) void empty() {}\n#ifndef __CUDACC_RTC__\nint main() {}\n#endif\n",
      .noinline = "__noinline__",
      .allows_recursion = true,
      .is_cpp = true,
      .has_stages = true,
      .device_error = "#ifdef __CUDA_ARCH__\nstatic_assert(false, {});\n#endif\n",
      .device_macro = "__CUDA_ARCH__",
      .clang_arguments = cuda_arguments,
      .function_stand_in = "__attribute__((host, device)) int {}(...);\n",
      .own_words = {{"kernel", "__global__"},
                    {"global", ""},
                    {"local", ""},
                    {"uchar", "unsigned char"},
                    {"ushort", "unsigned short"},
                    {"uint", "unsigned"},
                    {"ulong", "unsigned long"}},
      .toolkit = cuda_toolkit()};
  return language;
}

const Language& hip() {
  static const Language language = [] {
    Language hip = cuda();
    hip.name = "HIP";
    hip.extensions = {".hip"};
    hip.no_optimiser = "-O0";
    hip.noinline = "__attribute__((noinline))";  // __noinline__ needs a header
    hip.has_stages = false;
    hip.device_error = "#ifdef __HIP_DEVICE_COMPILE__\nstatic_assert(false, {});\n#endif\n";
    hip.device_macro = "__HIP_DEVICE_COMPILE__";
    hip.clang_arguments = hip_arguments;
    hip.toolkit->first_lines = hip_first_lines;
    hip.toolkit->targets_first_lines = hip_targets_first_lines;
    return hip;
  }();
  return language;
}

}  // namespace clshrink::passes
