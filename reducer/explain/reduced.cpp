#include "reducer/explain/reduced.h"

#include <fmt/format.h>

#include "oracle/errors.h"
#include "reducer/files.h"

namespace clshrink {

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
  // The shell may be another one by now. Caches stay off.
  std::erase_if(result.environment,
                [](const auto& variable) { return variable.first.find("CACHE") != std::string::npos; });
  result.job.target.environment.insert(result.environment.begin(), result.environment.end());
  return {folder, std::move(result), read_file(folder / result_file::kernel)};
}

}  // namespace clshrink
