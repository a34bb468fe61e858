#include "reducer/engine/result/saved_result.h"

#include <fmt/format.h>

#include "oracle/base/errors.h"
#include "reducer/engine/builds/limits.h"
#include "reducer/engine/input/input.h"
#include "reducer/support/storage/files.h"

namespace clshrink {
namespace {

// `result` has the launch to build under. Throws BadInput if the failure has gone with the edit to `edited`.
oracle::Verdict confirm_edit(const SavedResult& reduced, const Result& result, const std::string& edited,
                             std::string_view advice, const std::stop_token& stop) {
  const auto [shown, verdict] = Runner(result.spec.target)
                                    .repeat(reduced.build_of(reduced.kernel, result.needed_options),
                                            reduced.builds_to_be_sure(), reduced.shows_failure(), stop);
  if (shown) return reduced.failure()->located(*shown);
  const char* success = result.spec.target.check ? "the results are right" : "it builds";
  throw BadInput(fmt::format(
      "{} has been edited, and no longer shows the failure: {}. Undo the edit{}.", (reduced.folder / edited).string(),
      verdict.outcome == oracle::Outcome::builds ? success : to_string(verdict.signature), advice));
}

void confirm_edits(SavedResult& reduced, const std::stop_token& stop) {
  Result& result = reduced.result;
  if (reduced.is_edited) {
    result.verdict = confirm_edit(reduced, result, result.kernel_file(),
                                  ", or run its `clshrink reduce` command again to get the reduced kernel back", stop);
    result.small_launch_verdict.reset();
    result.needed_command.clear();
    result.builds_if.clear();
    result.law.reset();
    result.likeness.reset();
    result.cost.reset();
  } else if (is_launch_edited(reduced.folder, result_file::launch, result)) {
    result.verdict = confirm_edit(reduced, result, result_file::launch, "", stop);
  }
  if (!std::filesystem::exists(reduced.folder / result_file::small_launch)) result.small_launch_verdict.reset();
  if (result.small_launch_verdict && is_launch_edited(reduced.folder, result_file::small_launch, result)) {
    Result small = result;
    load_stored_launch(reduced.folder, result_file::small_launch, small, stop);
    result.small_launch_verdict =
        confirm_edit(reduced, small, result_file::small_launch, ", or remove that folder to use your own launch", stop);
  }
}

}  // namespace

Limits SavedResult::patient_limits() const {
  const Limits own = result.limits(),
               patient = limits_after(Alteration::rewrite, result.verdict.cost, result.spec, result.default_limits);
  return {failure()->limit_crossed() == Resource::memory ? own.memory : patient.memory, patient.time};
}

// The reduction's journal does not tell one launch from another.
std::filesystem::path SavedResult::journal(const oracle::Target& target) const {
  return target == result.spec.target && !target.check ? folder / result_file::journal : journal_for(target, folder);
}

passes::Options SavedResult::parse_options() const {
  passes::Options options = with_macros(result.predefined);
  // At its smallest size, a blow-up already contains all of its constructs.
  if (result.law) options.definitions += fmt::format("#define {} {}\n", result.law->knob, result.law->one_copy);
  return options;
}

SavedResult read_saved_result(const std::filesystem::path& folder, const std::stop_token& stop) {
  Result result = read_result(folder);
  if (!result.has_kernel()) {
    throw BadInput(
        fmt::format("{} has no reduced kernel yet. Run its `clshrink reduce` command again.", folder.string()));
  }
  // The user's environment may have changed since the reduction. ocloc needs no loader.
  const bool uses_loader = result.spec.target.is_device() || !result.spec.target.compiler->traits().has_driver;
  for (const auto& [name, value] : result.environment)
    if (uses_loader || !name.starts_with("OCL_ICD_")) result.spec.target.environment.try_emplace(name, value);
  load_stored_launch(folder, result_file::launch, result, stop);
  SavedResult reduced{folder, result, read_file(folder / result.kernel_file()), !has_saved_kernel(folder, result)};
  confirm_edits(reduced, stop);
  return reduced;
}

}  // namespace clshrink
