#include "reducer/batch/run/carry_over.h"

#include "reducer/result/saved_result.h"

namespace clshrink::batch {
namespace {

namespace fs = std::filesystem;

bool can_carry_over(const Entry& entry, const fs::path& folder) {
  return entry.earlier && entry.earlier->record.tokens > 0 && !fs::exists(folder) &&
         is_intact_result(earlier_result_folder_of(entry));
}

// The copy gets its name last, so that a kill never leaves half of it there.
void copy_result(const Entry& entry, const fs::path& folder, const std::function<void(const fs::path&)>& amend) {
  const fs::path draft = folder.parent_path() / ('.' + folder.filename().string());
  fs::remove_all(draft);
  fs::create_directories(draft);
  fs::copy(earlier_result_folder_of(entry), draft, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  amend(draft);
  fs::rename(draft, folder);
}

}  // namespace

bool copy_unchanged_result(const Entry& entry, const Record& record, const fs::path& folder) {
  if (!can_carry_over(entry, folder) || record.build_digest == 0 ||
      entry.earlier->record.build_digest != record.build_digest)
    return false;
  const bool has_finished = entry.earlier->record.state == Record::State::reduced;
  if (has_finished || entry.earlier->record.stamp == record.stamp) copy_result(entry, folder, [](const fs::path&) {});
  return has_finished;
}

bool confirm_earlier_result(const Entry& entry, const Record& record, const fs::path& folder, Runner& runner,
                            const std::stop_token& stop) {
  // Any kernel can be slow, or compute a wrong number. Only a new reduction shows that the cause is still the same.
  const bool has_telling_signature = record.signature.is_specific() && record.signature.hot_spot.empty();
  if (!has_telling_signature || !can_carry_over(entry, folder)) return false;
  const Record& before = entry.earlier->record;
  if (before.state != Record::State::reduced || !before.signature.resembles(record.signature)) return false;

  SavedResult saved = read_saved_result(earlier_result_folder_of(entry), stop);
  Result& result = saved.result;
  const auto is_same = [&](const oracle::Verdict& verdict) { return record.signature.matches(verdict.signature); };
  const Trial trial =
      runner.repeat(saved.build_of(saved.kernel, result.needed_options), saved.builds_to_be_sure(), is_same, stop);
  if (!trial.shown) return false;

  result.spec.target = runner.target();
  result.facts = runner.facts(stop);
  result.compiler_fingerprint = runner.fingerprint(stop);
  result.verdict = *trial.shown;
  copy_result(entry, folder, [&](const fs::path& copy) {
    write_file(copy / result_file::summary, summary_text(result));
    write_file(copy / result_file::log, result.verdict.log);
    // These are about the earlier kernel or compiler.
    for (const char* name : {explanation_file, workarounds_folder, "report"}) fs::remove_all(copy / name);
  });
  return true;
}

bool has_finished_result(const fs::path& folder, const Record& record) {
  if (!is_intact_result(folder)) return false;
  const Result result = read_result(folder);
  return result.status == Result::Status::finished && result.compiler_fingerprint == record.compiler_fingerprint;
}

bool is_intact_result(const fs::path& folder) {
  return is_result_folder(folder) && has_saved_kernel(folder, read_result(folder));
}

}  // namespace clshrink::batch
