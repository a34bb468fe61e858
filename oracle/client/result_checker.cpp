#include "oracle/client/result_checker.h"

#include <fmt/format.h>

#include <algorithm>

#include "oracle/base/errors.h"
#include "oracle/client/reference_source.h"
#include "oracle/compilers/device.h"
#include "oracle/numbers.h"

namespace clshrink::oracle {
namespace {

// About 15 s of Oclgrind. A launch that needs more is checked on a sample of its work-groups.
constexpr std::uint64_t steps_of_a_sample = 50'000'000;

Verdict as_wrong_result(Verdict verdict, const std::string& kind, std::string message) {
  verdict.outcome = Outcome::wrong_result;
  verdict.signature = {Outcome::wrong_result, "", kind};
  verdict.stage = "launch";
  verdict.message = std::move(message);
  verdict.over_limit = false;
  verdict.stack.clear();  // its offsets are in the kernel's own code
  return verdict;
}

Verdict as_inconclusive(const std::string& difference, const std::string& reason) {
  const std::string message = fmt::format("{}, but {}", difference, reason);
  return {.outcome = Outcome::inconclusive,
          .signature = {Outcome::inconclusive, "reference", message},
          .stage = "reference",
          .message = message};
}

std::string in_neutral_words(const Mismatch& mismatch) {
  return fmt::format("{} is {} on the device and {} on the reference", mismatch.element, mismatch.actual,
                     mismatch.expected);
}

Verdict as_inconclusive(const Verdict& wrong, const std::string& reason) {
  return as_inconclusive(
      wrong.mismatch ? in_neutral_words(*wrong.mismatch) : wrong.signature.message + " on the device", reason);
}

// Some drivers compile at the launch, and a crash of their compiler is another failure.
bool has_crashed_while_running(const Verdict& verdict) {
  const auto is_compiler = [](const std::string& frame) { return frame.find("LLVM") != std::string::npos; };
  return verdict.outcome == Outcome::crash && verdict.stage == "launch" &&
         std::ranges::none_of(verdict.stack, is_compiler);
}

// A large launch is mostly input, and several runs are held at once.
void forget_unchanged(std::vector<std::string>& buffers, const LaunchData& launch) {
  for (std::size_t index = 0; index < buffers.size(); ++index)
    if (buffers[index] == launch.arguments.at(index).bytes) std::string().swap(buffers[index]);
}

// From 0 to 1.
double place_among_writes(const Mismatch& number, const plugin::Observations& sample) {
  std::int64_t first = INT64_MAX, end = 0;
  for (const auto& [argument, offset, grain, marks] : sample.writes) {
    if (argument != number.argument) continue;
    first = std::min(first, offset);
    end = offset + static_cast<std::int64_t>(marks.size() / sizeof(plugin::Mark) * grain);
  }
  const double place = static_cast<double>(number.offset) - static_cast<double>(first);
  return first < end ? std::clamp(place / static_cast<double>(end - first), 0.0, 1.0) : 0;
}

// This and the next give a part of a large launch that is small enough for Oclgrind to run in full: here its first
// work-groups, at most this many.
LaunchData with_first_groups(LaunchData launch, std::uint64_t groups) {
  const std::vector<std::uint64_t>& sizes = launch.local_size = launch.definite_local_size();
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    const std::uint64_t along = std::max<std::uint64_t>(1, std::min(groups, launch.global_size[axis] / sizes[axis]));
    launch.global_size[axis] = along * sizes[axis];
    groups /= along;
  }
  return launch;
}

// The work-groups that probably write a number, with the global ids that they had. The guess is that the groups fill
// the buffer in their order, between the first and the last place that the sample has written.
// A layer is all the groups that have one place along the last axis.
LaunchData with_groups_around(LaunchData launch, const Mismatch& number, const plugin::Observations& sample) {
  const std::vector<std::uint64_t>& sizes = launch.local_size = launch.definite_local_size();
  std::size_t axis = sizes.size() - 1;
  while (axis > 0 && launch.global_size[axis] <= sizes[axis]) --axis;
  const std::uint64_t layers = std::max<std::uint64_t>(1, launch.global_size[axis] / sizes[axis]);
  const std::uint64_t kept =
      std::min(layers, std::max<std::uint64_t>(3, layers * sample.groups_run / sample.groups / 4));
  const auto middle = static_cast<std::uint64_t>(place_among_writes(number, sample) * static_cast<double>(layers));
  launch.global_offset.resize(sizes.size());
  launch.global_offset[axis] += std::min(middle - std::min(middle, kept / 2), layers - kept) * sizes[axis];
  launch.global_size[axis] = kept * sizes[axis];
  return launch;
}

}  // namespace

// The runs that one verdict takes.
class ResultChecker::Inquiry {
 public:
  Inquiry(ResultChecker& checker, Oracle& device, const Build& build, const Activity& tell, const std::stop_token& stop)
      : checker_(checker),
        check_(checker.check_),
        device_(device),
        build_(build),
        tell_(tell),
        stop_(stop),
        launch_(build.launch ? *build.launch : *check_.launch) {}

  Verdict verdict() {
    Verdict verdict = on_sample();
    verdict.cost = cost_;
    verdict.warm = !build_.cold && (verdict.warm || build_.launch != nullptr);
    return verdict;
  }

 private:
  Verdict on_sample() {
    Simulation sample = simulate(launch_, steps_of_a_sample);
    if (sample.verdict.outcome != Outcome::builds) return sample.verdict;
    const Verdict verdict = judge(launch_, sample);
    if (!sample.is_sample()) return verdict;

    const bool is_wrong = verdict.outcome == Outcome::wrong_result;
    if (is_wrong ? !build_.cold : !suspicion_) return verdict;
    sample.buffers = std::vector<std::string>();

    // A work-group that has not run may have a bug of its own, and spoil the results of the others. So the blame needs
    // a launch that has run in full. A part of the user's launch will usually do.
    if (is_wrong && wrong_in_full(with_first_groups(launch_, sample.seen.groups_run / 8))) return verdict;
    if (const std::optional<Mismatch> number = is_wrong ? verdict.mismatch : suspicion_->mismatch) {
      const std::optional<Verdict> part = wrong_in_full(with_groups_around(launch_, *number, sample.seen));
      const auto what = [](const Mismatch& of) { return std::tie(of.argument, of.offset, of.actual); };
      if (part && part->mismatch && what(*part->mismatch) == what(*number)) return is_wrong ? verdict : *part;
    }
    return on_all_groups(is_wrong ? verdict : *suspicion_, sample);
  }

  Verdict on_all_groups(const Verdict& suspect, const Simulation& sample) {
    const Seconds time_for_all = sample.time * sample.seen.groups / sample.seen.groups_run;
    if (time_for_all < build_.limits.time) {
      Simulation whole = simulate(launch_, 0);
      if (whole.verdict.outcome == Outcome::builds) return judge(launch_, whole);
      if (!whole.seen.fault.text.empty()) return whole.verdict;
    }
    return as_inconclusive(
        suspect, fmt::format("Oclgrind has run only {} of the {} work-groups, and all would take about {}. Capture a "
                             "smaller problem, or raise --timeout and --max-memory",
                             sample.seen.groups_run, sample.seen.groups, to_string(time_for_all)));
  }

  std::optional<Verdict> wrong_in_full(const LaunchData& launch) {
    Simulation run = simulate(launch, steps_of_a_sample);
    if (run.verdict.outcome != Outcome::builds || run.is_sample()) return std::nullopt;
    const Verdict verdict = judge(launch, run);
    return verdict.outcome == Outcome::wrong_result ? std::optional(verdict) : std::nullopt;
  }

  Simulation simulate(const LaunchData& launch, std::uint64_t max_steps) {
    Build build = build_;
    build.options = build.options + parse_options(check_.reference_options.value_or(""));
    std::erase_if(build.options, [&](const BuildOption& option) {
      return option.is_about_a_macro() && std::ranges::find(build_.options, option) == build_.options.end();
    });
    build.cold = false;  // the plugin keeps nothing from one run to the next
    // Many candidates loop for ever, and none should need much longer than the input.
    std::atomic<std::uint64_t>& longest = *check_.longest_work_item;
    const plugin::Plan plan{.max_steps_of_item = build_.cold || longest == 0 ? 0 : 20'000 + 5 * longest,
                            .max_steps = max_steps};
    const Oclgrind::Settings settings{build_.limits.time, plan, check_.source_name, device_macros(), tell_};
    tell("on Oclgrind");
    Simulation run = checker_.oclgrind_.run(build, launch, settings, stop_);
    add_cost(run.verdict.cost);
    forget_unchanged(run.buffers, launch);
    if (run.verdict.outcome == Outcome::builds && (build_.cold || longest == 0))
      longest = std::max(longest.load(), run.seen.longest_item);
    return run;
  }

  std::map<std::string, std::optional<std::string>> device_macros() {
    auto& known = checker_.macros_[to_string(build_.options)];
    std::vector<std::string> names = macros_that_matter(build_.source);
    std::erase_if(names, [&](const std::string& name) { return known.contains(name); });
    const auto defined = names.empty() ? std::nullopt : device_.predefined_macros(names, build_.options, stop_);
    if (!defined) return known;
    for (const std::string& name : names)
      known[name] = defined->contains(name) ? std::optional(defined->at(name)) : std::nullopt;
    return known;
  }

  Run run_on(Oracle& oracle, const std::string& more_options, const LaunchData& launch, const Simulation& reference) {
    // No device is slower than the simulator, and each is at least thirty times faster on a large launch.
    const double groups = static_cast<double>(reference.seen.groups) / static_cast<double>(reference.seen.groups_run);
    const RunPlan plan{Seconds(1) + 2 * reference.time * std::max(1.0, groups / 30)};
    Build build = build_;
    build.options = build.options + parse_options(more_options);
    build.cold &= &oracle == &device_ && more_options.empty();
    build.profiled = false;
    Run run = oracle.run(build, launch, plan, stop_);
    add_cost(run.verdict.cost);
    forget_unchanged(run.buffers, launch);
    return run;
  }

  Comparison compare(const LaunchData& launch, const Simulation& reference, const std::vector<std::string>& expected,
                     const Run& actual) const {
    const Leeway::Part part = reference.is_sample() ? Leeway::Part::sampled : Leeway::Part::all;
    return compare_buffers(launch, expected, actual.buffers,
                           {reference.seen, check_.tolerance, checker_.reference_ ? 4.0 : 2.0, part});
  }

  Verdict judge(const LaunchData& launch, Simulation& reference) {
    std::optional<Run> named;
    if (checker_.reference_) {
      tell("on the reference device");
      named = run_on(*checker_.reference_, check_.reference_options.value_or(""), launch, reference);
      if (named->verdict.outcome != Outcome::builds)
        return as_refusal(named->verdict, "the reference cannot run the kernel: " + named->verdict.message);
    }
    tell("on the device");
    const Run actual = run_on(device_, "", launch, reference);
    Verdict verdict = actual.verdict;
    if (has_crashed_while_running(verdict)) {
      verdict = as_wrong_result(verdict, "the kernel crashes",
                                "the kernel crashes as it runs, and ends cleanly on the reference");
    } else if (verdict.outcome == Outcome::wrong_result) {
      verdict =
          as_wrong_result(verdict, "the kernel never ends", "the kernel never ends, and ends cleanly on the reference");
    } else if (verdict.outcome != Outcome::builds) {
      return verdict;
    } else if (const Comparison found = compare(launch, reference, named ? named->buffers : reference.buffers, actual);
               found.wrong) {
      verdict = as_wrong_result(verdict, "wrong values", to_string(*found.wrong));
      verdict.mismatch = found.wrong;
    } else if (found.open) {
      return as_inconclusive(in_neutral_words(*found.open), "that number depends on " + found.cause);
    } else {
      if (!reference.is_sample()) return verdict;
      reference.buffers.clear();
      return beyond_sample(launch, reference, actual, std::move(named));
    }
    verdict.has_harmless_race = reference.seen.has_harmless_race;
    const std::string excuse = excuse_for(verdict, reference.seen);
    const std::string doubt = excuse.empty() ? doubt_of_witnesses(launch, reference, actual) : excuse;
    return doubt.empty() ? verdict : as_inconclusive(verdict, doubt);
  }

  // Why a right device might differ all the same. Empty if none may.
  static std::string excuse_for(const Verdict& wrong, const plugin::Observations& seen) {
    if (!seen.undefined.text.empty()) return "the kernel has " + seen.undefined.text;
    const auto may_be_stray = [&](const Mismatch& numbers) {
      return seen.stray_arguments.contains(numbers.argument) && numbers.count <= seen.stray_stores;
    };
    if (!seen.free_path.text.empty() && (!wrong.mismatch || may_be_stray(*wrong.mismatch)))
      return "the path of some work-items depends on " + seen.free_path.text;
    return "";
  }

  // Oclgrind has bugs of its own. Empty if its word stands.
  std::string doubt_of_witnesses(const LaunchData& launch, const Simulation& reference, const Run& actual) {
    const auto agrees = [&](const Run& witness, const std::vector<std::string>& with) {
      return witness.verdict.outcome == Outcome::builds && !with.empty() &&
             !compare(launch, reference, with, witness).wrong;
    };
    const std::string& unvouched = reference.seen.unvouched.text;
    if (checker_.reference_) {
      // Definitions make the reference another program, of which Oclgrind knows nothing.
      const bool is_same_program = macro_directives(parse_options(check_.reference_options.value_or(""))).empty();
      return is_same_program && agrees(actual, reference.buffers) ? "Oclgrind computes what the device does" : "";
    }
    if (!build_.cold && unvouched.empty()) return "";
    tell("on the device, without optimisation");
    if (agrees(run_on(device_, "-cl-opt-disable", launch, reference), reference.buffers)) return "";
    if (Oracle* other = checker_.other_device(device_, stop_)) {
      tell("on another device");
      const Run witness = run_on(*other, "-cl-opt-disable", launch, reference);
      if (agrees(witness, reference.buffers) && unvouched.empty()) return "";
      if (agrees(witness, actual.buffers))
        return "another vendor's device computes the same as this one, so Oclgrind may be wrong";
    }
    return unvouched.empty()
               ? ""
               : "the results also differ without optimisation, and the standard leaves open " + unvouched;
  }

  // The numbers that Oclgrind has not computed are compared with those of a second witness.
  Verdict beyond_sample(const LaunchData& launch, const Simulation& reference, const Run& actual,
                        std::optional<Run> witness) {
    tell("on the device, without optimisation");
    if (!witness) witness = run_on(device_, "-cl-opt-disable", launch, reference);
    if (witness->verdict.outcome != Outcome::builds) {
      suspicion_ = as_wrong_result({}, "the kernel fails without optimisation", "");
      return actual.verdict;
    }
    const Comparison found = compare_buffers(launch, witness->buffers, actual.buffers,
                                             {reference.seen, check_.tolerance, 4, Leeway::Part::not_sampled});
    if (found.wrong) {
      suspicion_ = Verdict{.mismatch = found.wrong};
    } else if (found.open) {
      return as_inconclusive(in_neutral_words(*found.open), "that number depends on " + found.cause);
    }
    return actual.verdict;
  }

  void add_cost(const Cost& more) {
    cost_ = {std::max(cost_.memory, more.memory), cost_.cpu_time + more.cpu_time, cost_.wall_time + more.wall_time};
  }

  void tell(const std::string& activity) const {
    if (tell_) tell_(activity);
  }

  ResultChecker& checker_;
  const ResultCheck& check_;
  Oracle& device_;
  const Build& build_;
  const Activity& tell_;
  const std::stop_token& stop_;
  const LaunchData& launch_;
  Cost cost_;
  std::optional<Verdict> suspicion_;  // a difference outside the sample
};

ResultChecker::ResultChecker(const Target& target) : check_(target.check.value()) {
  if (!check_.reference_device && !check_.reference_options) return;
  Target reference = target;
  reference.check.reset();
  if (check_.reference_device) {
    reference.compiler = Device{*check_.reference_device};
    // A capture keeps the variables that led its program to one driver.
    for (const char* name : {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH"})
      reference.environment.erase(name);
  }
  reference_.emplace(std::move(reference));
}

Verdict ResultChecker::check(Oracle& device, const Build& build, const Activity& tell, const std::stop_token& stop) {
  return Inquiry(*this, device, build, tell, stop).verdict();
}

// Never a GPU, which the user has not agreed to put at risk.
Oracle* ResultChecker::other_device(Oracle& device, const std::stop_token& stop) try {
  if (!other_device_) {
    const std::string own = device.facts(stop)["platform"];
    other_device_.emplace();
    for (DeviceInfo& other : list_devices().devices) {
      if (other["type"] == "CPU" && other["platform"] != own && other["platform"] != "Oclgrind" && !*other_device_)
        other_device_->emplace(
            Target{.compiler = Device{other["device"], {{"platform", other["platform"]}, {"type", "CPU"}}}});
    }
  }
  return *other_device_ ? &**other_device_ : nullptr;
} catch (const UnusableTarget&) {
  return nullptr;
}

}  // namespace clshrink::oracle
