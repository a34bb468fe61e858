#include <boost/algorithm/string/case_conv.hpp>
#include <set>

#include "passes/language/language.h"

namespace clshrink::passes {
namespace {

// With every extension. Of the user's flags, only those count that change the language.
std::vector<std::string> opencl_arguments(const Options& options) {
  static const std::set<std::string> known{"-cl-std=CL1.0",         "-cl-std=CL1.1",
                                           "-cl-std=CL1.2",         "-cl-std=CL2.0",
                                           "-cl-std=CL3.0",         "-cl-std=CLC++",
                                           "-cl-std=CLC++1.0",      "-cl-std=CLC++2021",
                                           "-cl-fast-relaxed-math", "-cl-single-precision-constant"};
  std::vector<std::string> arguments{"-cc1",
                                     "-triple",
                                     "spir64-unknown-unknown",
                                     "-x",
                                     "cl",
                                     "-cl-ext=+all",
                                     "-finclude-default-header",
                                     "-fdeclare-opencl-builtins",
                                     "-fgnu-keywords",  // NVIDIA takes `asm`
                                     "-nostdsysteminc",
                                     "-nobuiltininc",  // with no -resource-dir, that would be the user's own ./include
                                     "-internal-isystem",
                                     std::string(CLANG_RESOURCES) + "/include"};
  for (std::string option : options.flags) {
    constexpr std::string_view standard = "-cl-std=";
    if (option.starts_with(standard))
      option = std::string(standard) + boost::to_upper_copy(option.substr(standard.size()));
    if (known.contains(option)) arguments.push_back(option);
  }
  return arguments;
}

}  // namespace

const Language& opencl() {
  static const Language language{
      .name = "OpenCL C",
      .extensions = {".cl", ".clcpp"},
      .empty_kernel = "kernel void empty(void) {}\n",
      .no_optimiser = "-cl-opt-disable",
      .noinline = "__attribute__((noinline))",
      .has_reference = true,
      .is_for_drivers = true,
      .device_error = "#pragma GCC error {}\n",
      .clang_arguments = opencl_arguments,
      .before_stand_ins = "#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable\n",
      .function_stand_in = "int __attribute__((overloadable)) {}(...);\n"};
  return language;
}

}  // namespace clshrink::passes
