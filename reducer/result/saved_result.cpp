#include "reducer/result/saved_result.h"

#include <fmt/format.h>

#include "oracle/base/errors.h"
#include "reducer/input/input.h"
#include "reducer/storage/files.h"

namespace clshrink {
namespace {

void confirm_edited_kernel(SavedResult& reduced, const std::stop_token& stop) {
  Result& result = reduced.result;
  oracle::Oracle oracle(result.spec.target);
  oracle::Verdict verdict;
  for (int attempt = 0; attempt < reduced.builds_to_be_sure(); ++attempt) {
    verdict = oracle.build(reduced.build_of(reduced.kernel, result.needed_options), stop);
    if (!reduced.failure()->is_shown_by(verdict)) continue;
    result.verdict = reduced.failure()->located(verdict);
    result.small_launch_verdict.reset();
    result.law.reset();
    result.cost.reset();
    return;
  }
  throw BadInput(fmt::format(
      "{} has been edited, and no longer shows the failure: {}. Undo the edit, or run its `clshrink reduce` command "
      "again to get the reduced kernel back.",
      (reduced.folder / result_file::kernel).string(),
      verdict.outcome == oracle::Outcome::builds ? "it builds" : to_string(verdict.signature)));
}

}  // namespace

Limits SavedResult::patient_limits() const {
  Limits limits = result.limits();
  if (!result.spec.timeout) limits.time = std::min(limits.time, Seconds(120) + 10 * result.verdict.cost.longer_time());
  return limits;
}

passes::Options SavedResult::parse_options() const {
  passes::Options options = with_macros(result.predefined);
  // One copy of a blow-up's unit has all that there is to see.
  if (result.law) options.definitions += fmt::format("#define {} {}\n", result.law->knob, result.law->one_copy);
  return options;
}

SavedResult read_saved_result(const std::filesystem::path& folder, const std::stop_token& stop) {
  Result result = read_result(folder);
  if (!result.has_kernel()) {
    throw BadInput(
        fmt::format("{} has no reduced kernel yet. Run its `clshrink reduce` command again.", folder.string()));
  }
  // The shell may be another one by now. ocloc needs no loader.
  const bool uses_loader = !std::holds_alternative<oracle::Ocloc>(result.spec.target.compiler);
  for (const auto& [name, value] : result.environment)
    if (uses_loader || !name.starts_with("OCL_ICD_")) result.spec.target.environment.try_emplace(name, value);
  load_stored_launch(folder, result_file::launch, result, stop);
  SavedResult reduced{folder, result, read_file(folder / result_file::kernel), !has_saved_kernel(folder, result)};
  if (reduced.is_edited) confirm_edited_kernel(reduced, stop);
  return reduced;
}

}  // namespace clshrink
