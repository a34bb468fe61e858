#include "reducer/fix/vendors.h"

#include <re2/re2.h>

#include "oracle/oracle.h"

namespace clshrink {

std::vector<OptionChange> option_changes(const BuildOptions& options, oracle::DeviceInfo facts) {
  // What an option only allows, or what only helps in debugging, can be left out.
  static const RE2 dispensable(
      "-g|-cl-(opt-disable|fast-relaxed-math|unsafe-math-optimizations|finite-math-only|mad-enable|no-signed-zeros|"
      "denorms-are-zero|strict-aliasing)");
  static const std::pair<const char*, const char*> gentler[] = {
      {"", "-cl-opt-disable"},
      {"ocloc|Intel.*Graphics", "-cl-intel-256-GRF-per-thread"},
      {"NVIDIA", "-cl-nv-opt-level=1"},
      {"clang", "-fno-unroll-loops -O1 -O0"},
  };
  std::vector<OptionChange> changes;
  for (const BuildOption& option : options) {
    BuildOptions fewer = options;
    std::erase(fewer, option);
    if (RE2::FullMatch(option.words.front(), dispensable)) changes.push_back({"leaving out " + option.value, fewer});
  }
  for (const auto& [compiler, added] : gentler) {
    for (const BuildOption& option : options_from(split_words(added))) {
      if (RE2::PartialMatch(facts["platform"] + facts["compiler"], compiler) &&
          std::ranges::count(options, option) == 0)
        changes.push_back({"the option " + option.value, options + BuildOptions{option},
                           option.value == "-cl-opt-disable" || option.value == "-O0"});
    }
  }
  return changes;
}

std::string vendor_macro(Runner& runner, const BuildOptions& options, const std::stop_token& stop) {
  // Intel's compiler has no macro of its own, but only it has this extension.
  const std::vector<std::string> macros{
      "POCL_DEVICE_ADDRESS_BITS", "__NV_CL_C_VERSION", "__AMDGCN__", "__R600__", "__NVPTX__", "__APPLE__",
      "cl_intel_spirv_subgroups"};
  const auto defined = runner.predefined_macros(macros, options, stop);
  const auto found =
      std::ranges::find_if(macros, [&](const std::string& macro) { return defined && defined->contains(macro); });
  return found == macros.end() ? "" : *found;
}

}  // namespace clshrink
