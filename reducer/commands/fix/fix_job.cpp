#include "reducer/commands/fix/fix_job.h"

#include "oracle/base/errors.h"
#include "oracle/base/text.h"
#include "reducer/support/storage/files.h"

namespace clshrink {

FixJob job_for(const SavedResult& reduced, Problem problem, unsigned jobs, const std::stop_token& stop) {
  auto runner = std::make_unique<Runner>(target_for_fixes(problem.spec.target), jobs);
  problem.facts = runner->facts(stop);
  const std::filesystem::path journal = reduced.journal(problem.spec.target);
  return {std::move(problem), std::move(runner), journal};
}

Fixes find_and_save(FixJob& job, const std::filesystem::path& folder,
                    const std::function<void(const std::string&)>& on_step,
                    const std::function<void(const std::string&)>& note, ParserClient& passes,
                    const std::stop_token& stop) {
  const auto lock = hold_folder(folder, "a folder of fixes", ".clshrink-fix-lock");
  const Fixes earlier = read_fixes(folder);
  Fixes found, saved;
  const auto save = [&] {
    saved = found;
    // A search for one rewrite must not remove the patches of the others.
    saved.is_complete = found.is_complete && job.problem.only.empty();
    if (!saved.is_complete) saved.take_over(earlier, folder);
    std::ranges::for_each(write_fixes(folder, saved), note);
  };
  try {
    job.runner->keep_journal(job.journal, "fix", stop);
    const auto on_verdict = [&](const std::string& verdict) { note(printable(verdict)); };
    find_fixes({job.problem, *job.runner, passes, stop, job.stop_check.value_or(stop), job.profile, job.budget, on_step,
                on_verdict, save, job.on_searched},
               found);
  } catch (const Interrupted&) {
    if (found.original.outcome == oracle::Outcome::builds) throw;
  }
  if (found.original_fails) save();
  return found.original_fails && job.problem.only.empty() ? saved : found;
}

}  // namespace clshrink
