#include "reducer/explain/reduced.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "oracle/errors.h"
#include "reducer/files.h"

namespace clshrink {
namespace {

// Caches stay off, a toolkit's place does not steer a driver, and ocloc needs no loader.
bool is_relevant(const std::string& variable, const oracle::Target& target) {
  static const RE2 idle("CACHE|^CUDA_(HOME|PATH|ROOT|VERSION)");
  const bool uses_loader = !std::holds_alternative<oracle::Ocloc>(target.compiler);
  return !RE2::PartialMatch(variable, idle) && (uses_loader || !variable.starts_with("OCL_ICD_"));
}

}  // namespace

oracle::Limits Reduced::patient_limits() const {
  oracle::Limits limits = result.limits();
  if (!result.job.timeout)
    limits.time = std::min(limits.time, oracle::Seconds(120) + 10 * result.verdict.cost.cpu_time);
  return limits;
}

oracle::Words Reduced::parse_options() const {
  const passes::Predefined& predefined = result.predefined;
  oracle::Words options = predefined.options;
  for (const std::string& name : predefined.asked) {
    options.push_back(predefined.defined.contains(name) ? fmt::format("-D{}={}", name, predefined.defined.at(name))
                                                        : "-U" + name);
  }
  return options;
}

Reduced read_reduced(const std::filesystem::path& folder) {
  Result result = read_result(folder);
  if (!result.has_kernel()) {
    throw oracle::BadInput(
        fmt::format("{} has no reduced kernel yet. Run its `clshrink reduce` command again.", folder.string()));
  }
  // The shell may be another one by now.
  for (const auto& [name, value] : result.environment)
    if (is_relevant(name, result.job.target)) result.job.target.environment.try_emplace(name, value);
  return {folder, std::move(result), read_file(folder / result_file::kernel)};
}

}  // namespace clshrink
