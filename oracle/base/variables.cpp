#include "oracle/base/variables.h"

#include <unistd.h>

#include <algorithm>

namespace clshrink {

bool steers_a_driver(std::string_view name) {
  // clang-format off
  static constexpr std::string_view names[] = {
      // The ICD loaders
      "OCL_ICD_DEFAULT_PLATFORM", "OCL_ICD_FILENAMES", "OCL_ICD_PLATFORM_SORT", "OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH",
      // PoCL
      "POCL_AFFINITY", "POCL_CPU_LOCAL_MEM_SIZE", "POCL_CPU_MAX_CU_COUNT", "POCL_CUDA_GPU_ARCH", "POCL_DEVICES",
      "POCL_ENABLE_SPIRV", "POCL_EXTRA_BUILD_FLAGS", "POCL_FULL_REPLICATION_THRESHOLD", "POCL_IGNORE_CL_STD",
      "POCL_KERNELLIB_NAME", "POCL_LLVM_CPU_NAME", "POCL_LLVM_VERIFY", "POCL_MAX_PTHREAD_COUNT",
      "POCL_MAX_WORK_GROUP_SIZE", "POCL_MEMORY_LIMIT", "POCL_OFFLINE_COMPILE", "POCL_WILOOPS_MAX_UNROLL_COUNT",
      "POCL_WORK_GROUP_METHOD", "POCL_WORK_GROUP_SPECIALIZATION",
      // Intel's GPU driver and compiler
      "IGC_DisableIGCOptimizations", "IGC_DisableLLVMGenericOptimizations", "IGC_DisableLoopUnroll",
      "IGC_DisableRecompilation", "IGC_EnableDPEmulation", "IGC_EnableOCLSIMD16", "IGC_EnableOCLSIMD32",
      "IGC_ExtraOCLInternalOptions", "IGC_ExtraOCLOptions", "IGC_ForceDPEmulation", "IGC_ForceOCLSIMDWidth",
      "IGC_FunctionControl", "IGC_OCLInlineThreshold", "IGC_SetLoopUnrollThreshold", "IGC_SubroutineThreshold",
      "IGC_TotalGRFNum", "IGC_VISAOptions", "NEOReadDebugKeys", "OverrideDefaultFP64Settings",
      // Intel's CPU driver
      "CL_CONFIG_CPU_FORCE_LOCAL_MEM_SIZE", "CL_CONFIG_CPU_FORCE_PRIVATE_MEM_SIZE", "CL_CONFIG_CPU_RT_LOOP_UNROLL_FACTOR",
      "CL_CONFIG_CPU_TARGET_ARCH", "CL_CONFIG_CPU_VECTORIZER_MODE", "CL_CONFIG_USE_VECTORIZER",
      // AMD
      "AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND", "AMD_OCL_LINK_OPTIONS", "AMD_OCL_LINK_OPTIONS_APPEND",
      "GPU_ENABLE_LC", "GPU_ENABLE_WAVE32_MODE", "GPU_FORCE_64BIT_PTR", "GPU_MAX_ALLOC_PERCENT", "GPU_MAX_HEAP_SIZE",
      "GPU_MAX_WORKGROUP_SIZE", "GPU_SINGLE_ALLOC_PERCENT", "HSA_OVERRIDE_GFX_VERSION", "HSA_XNACK",
      // NVIDIA
      "CUDA_DISABLE_PTX_JIT", "CUDA_FORCE_PTX_JIT", "CUDA_MODULE_LOADING",
      // nvcc, hipcc and Clang
      "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "HIPCC_COMPILE_FLAGS_APPEND", "HIP_PLATFORM",
      "HCC_AMDGPU_TARGET", "CCC_OVERRIDE_OPTIONS",
      // Mesa
      "AMD_DEBUG", "CLOVER_DEVICE_CLC_VERSION_OVERRIDE", "CLOVER_EXTRA_BUILD_OPTIONS", "CLOVER_EXTRA_COMPILE_OPTIONS",
      "CLOVER_EXTRA_LINK_OPTIONS", "MESA_LOADER_DRIVER_OVERRIDE", "RUSTICL_CL_VERSION", "RUSTICL_DEVICE_TYPE",
      "RUSTICL_ENABLE", "RUSTICL_FEATURES",
      // Oclgrind
      "OCLGRIND_BUILD_OPTIONS", "OCLGRIND_DISABLE_PCH"};
  // clang-format on
  return std::ranges::find(names, name) != std::end(names);
}

Environment environment_from(const std::vector<std::string>& settings) {
  Environment environment;
  for (const std::string& setting : settings) {
    if (const std::size_t equals = setting.find('='); equals != std::string::npos)
      environment.emplace(setting.substr(0, equals), setting.substr(equals + 1));
  }
  return environment;
}

Environment own_environment() {
  std::vector<std::string> settings;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) settings.emplace_back(*entry);
  return environment_from(settings);
}

Environment only_driver_variables(Environment environment, const std::set<std::string>& added) {
  std::erase_if(environment, [&](const auto& variable) {
    return !steers_a_driver(variable.first) && !added.contains(variable.first);
  });
  return environment;
}

}  // namespace clshrink
