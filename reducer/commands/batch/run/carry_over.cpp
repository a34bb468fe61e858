#include "reducer/commands/batch/run/carry_over.h"

#include "reducer/engine/result/saved_result.h"

namespace clshrink::batch {
namespace {

namespace fs = std::filesystem;

bool can_carry_over(const Entry& entry, const fs::path& folder) {
  return entry.earlier && entry.earlier->record.tokens > 0 && !fs::exists(folder) &&
         is_intact_result(earlier_result_folder_of(entry));
}

// The baseline may be write-protected, and fs::copy() would hand that on.
void copy_as_writable(const fs::path& from, const fs::path& to) {
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(from)) {
    const fs::path copy = to / file.path().lexically_relative(from);
    if (file.is_symlink()) {
      fs::copy_symlink(file, copy);
    } else if (file.is_directory()) {
      fs::create_directory(copy);
    } else {
      fs::copy_file(file, copy);
      fs::permissions(copy, fs::perms::owner_write, fs::perm_options::add);
    }
  }
}

// The copy gets its name last, so that a kill never leaves half of it there.
void copy_result(const Entry& entry, const fs::path& folder, const std::function<void(const fs::path&)>& amend) {
  const fs::path draft = folder.parent_path() / ('.' + folder.filename().string());
  fs::remove_all(draft);
  fs::create_directories(draft);
  copy_as_writable(earlier_result_folder_of(entry), draft);
  amend(draft);
  fs::rename(draft, folder);
}

}  // namespace

bool copy_unchanged_result(const Entry& entry, const Record& record, const fs::path& folder) {
  if (!can_carry_over(entry, folder) || record.used_files == 0 ||
      entry.earlier->record.used_files != record.used_files ||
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
  result.needed_command.clear();
  result.builds_if.clear();
  result.facts = runner.facts(stop);
  result.compiler_fingerprint = runner.fingerprint(stop);
  result.verdict = *trial.shown;
  result.used_files = 0;  // the journal is of the earlier compiler
  copy_result(entry, folder, [&](const fs::path& copy) {
    write_file(copy / result_file::summary, summary_text(result));
    write_file(copy / result_file::log, result.verdict.log);
    // These are about the earlier kernel or compiler.
    for (const char* name : {explanation_file, workarounds_folder, "report", result_file::journal})
      fs::remove_all(copy / name);
  });
  return true;
}

bool is_intact_result(const fs::path& folder) {
  return is_result_folder(folder) && has_saved_kernel(folder, read_result(folder));
}

}  // namespace clshrink::batch
