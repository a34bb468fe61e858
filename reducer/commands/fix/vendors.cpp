#include "reducer/commands/fix/vendors.h"

#include <re2/re2.h>

#include "oracle/oracle.h"

namespace clshrink {

std::vector<OptionChange> option_changes(const BuildOptions& options, oracle::DeviceInfo facts,
                                         const passes::Language& language, const Argv& slow_stages) {
  // What an option only allows, or what only helps in debugging, can be left out.
  static const RE2 dispensable(
      "-g|-cl-(opt-disable|fast-relaxed-math|unsafe-math-optimizations|finite-math-only|mad-enable|no-signed-zeros|"
      "denorms-are-zero|strict-aliasing)");
  const std::pair<const char*, Argv> gentler[] = {
      {"", {language.no_optimiser}},
      {"ocloc|Intel.*Graphics", {"-cl-intel-256-GRF-per-thread"}},
      {"NVIDIA", {"-cl-nv-opt-level=1"}},
      {"nvcc|Cuda compilation tools", {"-Xptxas -O1", "-Xcicc -O1", "-Xptxas -O0", "-Xcicc -O0"}},
      {"NVRTC", {"-Xptxas=-O1", "--Ofast-compile=min", "--Ofast-compile=max"}},
      {"clang|hipcc", {"-fno-unroll-loops", "-O1", "-O0"}},
  };
  std::vector<OptionChange> changes;
  for (const BuildOption& option : options) {
    BuildOptions fewer = options;
    std::erase(fewer, option);
    if (RE2::FullMatch(option.words.front(), dispensable)) changes.push_back({"leaving out " + option.value, fewer});
  }
  std::set<std::string> tried{""};
  for (const auto& [compiler, texts] : gentler) {
    if (!RE2::PartialMatch(facts["platform"] + facts["compiler"] + facts["compiler_version"], compiler)) continue;
    for (const std::string& text : texts) {
      // nvcc runs cicc, and then ptxas on what cicc has written.
      const auto is_slow = [&](const char* stage) {
        return slow_stages.empty() || std::ranges::count(slow_stages, stage) > 0;
      };
      if (!is_slow("ptxas") && (text.starts_with("-Xptxas ") || (text.starts_with("-Xcicc ") && !is_slow("cicc"))))
        continue;
      const BuildOptions added = parse_options(text);
      if (tried.insert(text).second && std::ranges::search(options, added).empty())
        changes.push_back(
            {"the option " + text, options + added, text == language.no_optimiser || text.ends_with("-O0")});
    }
  }
  return changes;
}

BuildOptions options_for_register_use(oracle::DeviceInfo facts) {
  constexpr std::pair<const char*, const char*> verbose[] = {{"nvcc|Cuda compilation tools|NVRTC", "-Xptxas=-v"},
                                                             {"NVIDIA", "-cl-nv-verbose"},
                                                             {"clang|hipcc", "-Rpass-analysis=kernel-resource-usage"}};
  for (const auto& [compiler, option] : verbose)
    if (RE2::PartialMatch(facts["platform"] + facts["compiler"] + facts["compiler_version"], compiler))
      return parse_options(option);
  return {};
}

std::string vendor_macro(Runner& runner, const BuildOptions& options, const std::stop_token& stop) {
  // Intel's compiler has no macro of its own, but only it has this extension.
  const std::vector<std::string> macros{"POCL_DEVICE_ADDRESS_BITS",
                                        "__NV_CL_C_VERSION",
                                        "__AMDGCN__",
                                        "__R600__",
                                        "__NVPTX__",
                                        "__APPLE__",
                                        "__NVCC__",
                                        "__CUDACC_RTC__",
                                        "cl_intel_spirv_subgroups"};
  const auto defined = runner.predefined_macros(macros, options, stop);
  const auto found =
      std::ranges::find_if(macros, [&](const std::string& macro) { return defined && defined->contains(macro); });
  return found == macros.end() ? "" : *found;
}

}  // namespace clshrink
