#include "reducer/commands/triage/triage.h"

#include <fmt/format.h>

#include "oracle/base/errors.h"
#include "reducer/commands/explain/explain.h"
#include "reducer/commands/fix/fix_job.h"
#include "reducer/commands/profile/words.h"
#include "reducer/commands/triage/page.h"
#include "reducer/engine/blow_up/culprit/find_culprits.h"
#include "reducer/engine/input/parser_client.h"
#include "reducer/support/storage/own_bug.h"

namespace clshrink {
namespace {

enum Step : std::uint8_t { first_build, fixing, reducing, explaining, reporting };

constexpr Seconds default_budget(600);
// The searches for a culprit and for a fix may take these parts of the time that is left, and the reduction ends at
// that part of the budget. What a step does not need goes to the later ones.
constexpr double share_for_culprits = 0.4, share_for_fixes = 0.3, end_of_reduction = 0.9;
// With less, a step would find nothing.
constexpr Seconds least_for_a_step(10);

// Otherwise the first build is watched for a blow-up, and may just as well show a crash or an error.
bool says_what_fails(const BuildSpec& spec) {
  const oracle::Target& target = spec.target;
  return spec.max_memory || spec.timeout || !target.match.empty() || target.check || target.launch ||
         target.is_script();
}

// Any other error is a bug of ours or a full disk, which a script must get to hear of.
bool is_refusal(const std::exception& error) {
  if (dynamic_cast<const NoFailure*>(&error) != nullptr || dynamic_cast<const UnusableTarget*>(&error) != nullptr)
    return true;
  return !is_own_bug(error) && dynamic_cast<const DiskFull*>(&error) == nullptr;
}

class Triage {
 public:
  Triage(const std::filesystem::path& folder, const TriageSettings& settings, const Progress& progress,
         const StopTokens& stops)
      : folder_(folder),
        settings_(settings),
        progress_(progress),
        stops_(stops),
        budget_(settings.effort.budget.value_or(default_budget)) {
    // Whoever resumes may forget the flag, and would then send their names.
    done_.is_anonymous = settings.anonymise || std::filesystem::exists(folder / name_map_file);
  }

  Triage(const Triage&) = delete;
  Triage& operator=(const Triage&) = delete;
  ~Triage() { stop_fixes_.request_stop(); }

  Triaged run(const BuildSpec& spec, SlowBar slow_bar, const std::function<void(std::size_t)>& announce) {
    announce(first_build);
    ReduceOptions options = settings_.effort;
    options.budget = end_of_reduction * budget_;
    options.slow_bar = slow_bar;
    bool has_saved_kernel = false;
    const auto seek_fixes = [&](const std::shared_ptr<const CostProfile>& profile) {
      announce(fixing);
      find_fixes(share_for_fixes, profile);
      announce(reducing);
    };
    // The reduction watches a slow build for minutes, and its culprit and a fix need not wait for that.
    options.before_first_build = [&]() -> std::optional<Seconds> {
      const auto profile = spec.blow_up ? first_look(slow_bar) : nullptr;
      if (!profile) return std::nullopt;
      seek_fixes(profile);
      return budget_ / 4;
    };
    options.before_search = [&] {
      has_saved_kernel = true;
      if (done_.first_look.empty()) seek_fixes(nullptr);
    };
    try {
      reduce(spec, folder_, options, progress_, stops_);
    } catch (const std::exception& error) {
      const bool is_stop = dynamic_cast<const Interrupted*>(&error) != nullptr;
      if (has_saved_kernel ? is_stop : done_.first_look.empty()) throw;
      if (!is_stop) note_failure(reducing, error);
      if (has_saved_kernel || (!is_stop && !is_refusal(error))) done_.error = std::current_exception();
    }
    const bool has_sought_fixes = attempt(fixing, [&] { finish_fixes(); });
    const Result result = read_result(folder_);
    done_.reduced = result.has_kernel() ? read_saved_result(folder_, stops_.at_once) : SavedResult{folder_, result};
    const bool is_worth_a_report = done_.reduced.result.is_worth_a_report();

    announce(explaining);
    // The reduction shows where to try first. A finished one was only read, with no search for a fix before it.
    if (has_sought_fixes && result.has_kernel() && done_.fixes.best_source_fix() == nullptr)
      attempt(fixing, [&] { find_fixes(0.5, nullptr), finish_fixes(); });
    if (is_worth_a_report) attempt(explaining, [&] { find_cause(); });
    announce(reporting);
    done_.why_no_report =
        is_worth_a_report ? "that step has failed" : "nothing has been cut yet, so it would hold your whole kernel";
    if (is_worth_a_report) attempt(reporting, [&] { write_the_report(); });
    done_.has_page = attempt(reporting, [&] {
      std::ranges::for_each(write_page(done_, problem_of(done_.reduced, passes_, stops_.at_once)), progress_.note);
    });
    return std::move(done_);
  }

 private:
  // False if the step has failed. The others go on.
  bool attempt(Step step, const std::function<void()>& work) try {
    work();
    return true;
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    note_failure(step, error);
    if (!done_.error && !is_refusal(error)) done_.error = std::current_exception();
    return false;
  }

  void note_failure(Step step, const std::exception& error) {
    progress_.note(done_.failed_steps.emplace_back(
        fmt::format("Step {}, {}, has failed: {}", step + 1, triage_steps.at(step), error.what())));
  }

  DeadlineStop alarm_after(double share_of_rest) const {
    const auto now = DeadlineStop::Clock::now();
    return {stop_fixes_.get_token(), now,
            std::max(least_for_a_step, share_of_rest * Seconds(budget_ - (now - start_)))};
  }

  void show(const std::string& activity) const { progress_.status({.activity = activity}); }

  // Before the reduction has built the input, and whatever limit an earlier run has chosen for it.
  FixJob job_for_input(ParserClient& passes, const std::stop_token& stop) const {
    SavedResult input{folder_, read_result(folder_)};
    input.result.spec.max_memory.reset();
    input.result.spec.timeout.reset();
    Problem problem = problem_of(input, passes, stop);
    problem.spec.blow_up = true;
    return job_for(input, std::move(problem), settings_.effort.jobs, stop);
  }

  // Null unless the input is a blow-up.
  std::shared_ptr<const CostProfile> first_look(SlowBar slow_bar) {
    const DeadlineStop alarm = alarm_after(share_for_culprits);
    const FixJob job = job_for_input(passes_, stops_.search);
    const auto profile = std::make_shared<CostProfile>();
    try {
      job.runner->keep_journal(job.journal, "profile", alarm.token());
      const Limits watch = limits_for_first_look(job.problem.default_limits, budget_);
      *profile = find_culprits(job.problem,
                               {.watch = watch, .slow_bar = slow_bar, .on_step = std::bind_front(&Triage::show, this)},
                               *job.runner, passes_, alarm.token());
    } catch (const Interrupted&) {
      if (stops_.search.stop_requested()) throw;
    }
    if (!profile->is_costly) return nullptr;
    const ProfileWords words(*profile, job.problem);
    done_.first_look = words.cost();
    progress_.note(printable(fmt::format("{} {}\n{}", words.cost(), words.stages(), fmt::join(words.cause(), "\n"))));
    return profile;
  }

  Fixes search_for_fixes(double share_of_rest, const std::shared_ptr<const CostProfile>& profile,
                         const std::function<void()>& on_searched) try {
    const DeadlineStop alarm = alarm_after(share_of_rest), last_alarm = alarm_after(2 * share_of_rest);
    ParserClient passes;
    FixJob job = profile ? job_for_input(passes, alarm.token()) : [&] {
      const SavedResult reduced = read_saved_result(folder_, alarm.token());
      return job_for(reduced, problem_of(reduced, passes, alarm.token()), settings_.effort.jobs, alarm.token());
    }();
    bool is_in_background = false;
    job.stop_check = last_alarm.token();
    job.profile = profile;
    job.budget = budget_;
    job.on_searched = [&] {
      is_in_background = profile && settings_.effort.jobs > 1;
      if (is_in_background) on_searched();
    };
    const auto on_step = [&](const std::string& step) {
      if (!is_in_background) show(step);
    };
    return find_and_save(job, folder_ / triage_fixes, on_step, progress_.note, passes, alarm.token());
  } catch (const Interrupted&) {
    return read_fixes(folder_ / triage_fixes);
  }

  // With a second job, this returns while the fixes of a blow-up are still being checked.
  void find_fixes(double share_of_rest, const std::shared_ptr<const CostProfile>& profile) {
    std::promise<void> searched;
    const std::future<void> may_go_on = searched.get_future();
    fixes_ = std::async(std::launch::async, [this, share_of_rest, profile, waiting = std::move(searched)]() mutable {
      // It is ready too once it is destroyed.
      std::promise<void> promise = std::move(waiting);
      return search_for_fixes(share_of_rest, profile, [&] { promise.set_value(); });
    });
    may_go_on.wait();
  }

  void finish_fixes() try {
    if (fixes_.valid()) done_.fixes = fixes_.get();
  } catch (const UnusableTarget&) {
    done_.fixes = read_fixes(folder_ / triage_fixes);
    throw;
  }

  void find_cause() try {
    const DeadlineStop alarm = alarm_after(1);
    done_.explanation = explain(folder_, {}, settings_.effort.jobs, passes_, std::bind_front(&Triage::show, this),
                                alarm.token(), done_.fixes);
    std::ranges::for_each(done_.explanation.notes, progress_.note);
  } catch (const Interrupted&) {
    progress_.note("The search for the cause was stopped.");
  }

  void write_the_report() try {
    show("writing");
    done_.report = write_report(folder_, {done_.is_anonymous, settings_.effort.jobs}, passes_, stops_.search);
  } catch (const Interrupted&) {
    done_.why_no_report = "clshrink was stopped first";
  }

  const std::filesystem::path& folder_;
  const TriageSettings& settings_;
  const Progress& progress_;
  const StopTokens& stops_;
  const DeadlineStop::Clock::time_point start_ = DeadlineStop::Clock::now();
  const Seconds budget_;
  ParserClient passes_;
  Triaged done_;
  std::stop_source stop_fixes_;
  std::stop_callback<std::function<void()>> relay_{stops_.search, [this] { stop_fixes_.request_stop(); }};
  std::future<Fixes> fixes_;  // last, so that it ends first
};

}  // namespace

Triaged triage(BuildSpec spec, const std::filesystem::path& folder, const TriageSettings& settings,
               const Progress& progress, const std::function<void(std::size_t)>& announce, const StopTokens& stops) {
  // A folder that holds a blow-up shows that the user has meant it.
  const bool is_meant = spec.blow_up || (is_result_folder(folder) && read_result(folder).has_kernel());
  spec.blow_up = !says_what_fails(spec);
  return Triage(folder, settings, progress, stops)
      .run(spec, is_meant ? SlowBar::users_word : SlowBar::healthy_files, announce);
}

}  // namespace clshrink
