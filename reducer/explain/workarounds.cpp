// Changes that keep the kernel's meaning, each tried on the original.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>

#include "reducer/explain/context.h"
#include "reducer/explain/own_faults.h"
#include "reducer/search/ddmin.h"
#include "reducer/storage/files.h"

namespace clshrink {
namespace {

using passes::TextEdits;

constexpr const char* patch_folder = "workarounds";

// A function or a loop, and what would be done to it.
struct PatchSite {
  bool is_guilty = false;
  OriginalSource::Line line;
  std::string name;
  TextEdits edits;
  auto operator<=>(const PatchSite&) const = default;
};
using PatchSites = std::vector<PatchSite>;

TextEdits edits_of(const PatchSites& spots) {
  TextEdits edits;
  for (const PatchSite& spot : spots) edits.insert(edits.end(), spot.edits.begin(), spot.edits.end());
  return edits;
}

// Options that ask for less optimisation, or for more room. None allows other results.
Argv gentler_options(const Result& result) {
  static const std::pair<const char*, Argv> by_compiler[] = {
      {"ocloc|Intel.*Graphics", {"-cl-intel-256-GRF-per-thread"}},
      {"NVIDIA", {"-cl-nv-opt-level=1"}},
      {"clang", {"-fno-unroll-loops", "-O1", "-O0"}},
  };
  oracle::DeviceInfo facts = result.facts;
  Argv options{"-cl-opt-disable"};
  for (const auto& [pattern, more] : by_compiler)
    if (RE2::PartialMatch(facts["platform"] + facts["compiler"], pattern))
      options.insert(options.end(), more.begin(), more.end());
  return options;
}

// What an option only allows, or what only helps in debugging, can be left out.
bool is_dispensable(const std::string& option) {
  static const RE2 dispensable(
      "-g|-cl-(opt-disable|fast-relaxed-math|unsafe-math-optimizations|finite-math-only|mad-enable|no-signed-zeros|"
      "denorms-are-zero|strict-aliasing)");
  return RE2::FullMatch(option, dispensable);
}

class WorkaroundFinder {
 public:
  WorkaroundFinder(const ExplainContext& context, const std::set<passes::TextEdit>& promising, Explanation& explanation)
      : context_(context),
        promising_(promising),
        result_(context.reduced.result),
        original_(context.original),
        explanation_(explanation),
        surviving_(context.surviving_lines()),
        options_(without_headers(result_.spec.options)),
        oracle_(target_with_options()) {}

  void run() {
    context_.announce("building the original");
    if (cost_of({}, options_)) {
      explanation_.caveat = "The original kernel builds here now, so nothing could be tested. Has the driver changed?";
      explanation_.is_complete = false;
      return;
    }
    if (is_script())
      explanation_.caveat = "With a test script, \"builds\" only means that the script no longer exits with 0.";
    try_definitions();
    try_options();
    const std::size_t found = explanation_.workarounds.size();
    PatchSites functions = functions_with(&Function::no_inlining), loops = all_loops();
    try_patch("noinline", "noinline", functions);
    try_patch("no-unroll", "no unrolling", loops);
    if (explanation_.workarounds.size() == found && !functions.empty() && !loops.empty()) {
      functions.insert(functions.end(), loops.begin(), loops.end());
      try_patch("noinline-no-unroll", "noinline together with no unrolling", functions);
    }
    try_single_kernels();
  }

 private:
  using Function = passes::Outline::Function;

  // It takes no options.
  bool is_script() const { return std::holds_alternative<oracle::Script>(result_.spec.target.compiler); }

  // A command with no {options} never got the user's, but has to get ours.
  oracle::Target target_with_options() {
    oracle::Target target = result_.spec.target;
    auto* command = std::get_if<oracle::Command>(&target.compiler);
    if (command != nullptr && !takes_options(target)) {
      command->words.emplace_back("{options}");
      options_.clear();
    }
    return target;
  }

  // Nothing unless it builds, as often as a flaky failure asks for.
  std::optional<Cost> cost_of(const TextEdits& edits, const BuildOptions& options) {
    const oracle::Build build{original_.text(edits), options, context_.reduced.patient_limits()};
    oracle::Verdict verdict;
    for (int attempt = 0; attempt < context_.reduced.rate().builds_to_be_sure(); ++attempt) {
      verdict = oracle_.build(build, context_.stop);
      if (verdict.outcome != oracle::Outcome::builds) return std::nullopt;
    }
    return verdict.cost;
  }

  PatchSites functions_with(TextEdits Function::* edits) const {
    PatchSites spots;
    for (const Function& function : original_.outline().functions) {
      if ((function.*edits).empty()) continue;
      spots.push_back({context_.has_survived(function, surviving_), original_.line_at(function.bytes.begin),
                       function.name, function.*edits});
    }
    return spots;
  }

  PatchSites all_loops() const {
    PatchSites spots;
    for (const auto& [offset, edits] : original_.outline().loops) {
      const OriginalSource::Line line = original_.line_at(offset);
      if (!edits.empty()) spots.push_back({surviving_.contains(line), line, "", edits});
    }
    return spots;
  }

  std::string in_words(const PatchSites& spots) const {
    constexpr std::size_t max_named = 8;
    if (spots.size() > max_named) return fmt::format("in {} places", spots.size());
    Argv names;
    for (const PatchSite& spot : spots)
      names.push_back(
          fmt::format("{} at {}", spot.name.empty() ? "the loop" : spot.name + "()", original_.in_words({spot.line})));
    return fmt::format("{}", fmt::join(names, ", "));
  }

  void offer_patch(const std::string& name, const Remark& change, const TextEdits& edits, const Cost& cost) {
    const Patch patch = original_.patch(edits);
    const std::string file = fmt::format("{}/{}.patch", patch_folder, name);
    const std::filesystem::path path = absolute_path(context_.reduced.folder / file);
    explanation_.patches[file] = patch.diff;
    const std::string command = shell_quote({"patch", "-p1", "--binary", "-d", patch.folder, "-i", path});
    explanation_.workarounds.push_back(
        {change, cost, file, patch.needs_utf8 ? "Save your files as UTF-8 with LF, then: " + command : command});
  }

  void try_option(const std::string& change, const BuildOptions& options) {
    context_.announce("trying " + change);
    if (const auto cost = cost_of({}, options)) {
      explanation_.workarounds.push_back({{change}, *cost});
    } else {
      explanation_.tried_in_vain.push_back(change);
    }
  }

  void try_options() {
    if (is_script()) return;
    for (const BuildOption& option : options_) {
      BuildOptions fewer = options_;
      std::erase(fewer, option);
      if (is_dispensable(option.words.front())) try_option("leaving out " + option.value, fewer);
    }
    for (const BuildOption& option : options_from(gentler_options(result_))) {
      if (std::ranges::count(options_, option) == 0)
        try_option("the option " + option.value, options_ + BuildOptions{option});
    }
  }

  // The guilty spots first. The original may have more of the same, so then all; and then as few as will do.
  void try_patch(const std::string& name, const std::string& change, PatchSites spots) {
    if (spots.empty()) return;
    context_.announce("trying " + change);
    int builds_left = 14;
    Cost cost;
    const auto works = [&](const PatchSites& chosen) {
      const auto found = chosen.empty() || --builds_left < 0 ? std::nullopt : cost_of(edits_of(chosen), options_);
      cost = found.value_or(cost);
      return found.has_value();
    };
    const auto is_promising = [&](const PatchSite& spot) { return promising_.contains(spot.edits.front()); };
    if (std::ranges::any_of(spots, is_promising))
      for (PatchSite& spot : spots) spot.is_guilty = is_promising(spot);
    std::ranges::sort(spots);
    const PatchSites guilty(std::ranges::find(spots, true, &PatchSite::is_guilty), spots.end());
    if (works(guilty)) {
      spots = guilty;
    } else if (guilty == spots || !works(spots)) {
      explanation_.tried_in_vain.push_back(change);
      return;
    }
    spots = smallest_subset(spots, works);
    offer_patch(name, {change, in_words(spots)}, edits_of(spots), cost);
  }

  void try_definitions() {
    const PatchSites spots = functions_with(&Function::make_static);
    PatchSites guilty = spots;
    std::erase_if(guilty, [](const PatchSite& spot) { return !spot.is_guilty; });
    if (guilty.empty()) return;
    context_.announce("trying static inline");
    if (const auto cost = cost_of(edits_of(spots), options_)) {
      offer_patch("static-inline", {"static inline", in_words(spots)}, edits_of(spots), *cost);
    } else {
      explanation_.tried_in_vain.emplace_back("static inline");
    }
    const auto is_named = [&](const PatchSite& spot) {
      return result_.verdict.message.find(spot.name) != std::string::npos;
    };
    const bool is_known = std::ranges::count(explanation_.own_faults, inline_without_definition, &Remark::what) > 0;
    if (!is_known && !explanation_.workarounds.empty() && std::ranges::any_of(guilty, is_named))
      explanation_.own_faults.push_back({inline_without_definition, in_words(guilty)});
  }

  // Every kernel has to build alone, or the user would lose one.
  void try_single_kernels() {
    constexpr const char* change = "one kernel per program";
    PatchSites kernels = functions_with(&Function::guard);
    if (kernels.size() < 2 || is_script()) return;
    std::ranges::sort(kernels, std::greater());
    Cost most;
    for (const PatchSite& kernel : kernels) {
      context_.announce(fmt::format("trying {}: {}", change, kernel.name));
      const auto cost =
          cost_of(edits_of(kernels), options_ + options_from({"-DONE_KERNEL", "-DKERNEL_" + kernel.name}));
      if (!cost) {
        explanation_.tried_in_vain.emplace_back(change);
        return;
      }
      most = {std::max(most.memory, cost->memory), std::max(most.cpu_time, cost->cpu_time),
              std::max(most.wall_time, cost->wall_time)};
    }
    offer_patch("one-kernel",
                {change, fmt::format("build once for each, as with -DONE_KERNEL -DKERNEL_{}", kernels.front().name)},
                edits_of(kernels), most);
  }

  const ExplainContext& context_;
  const std::set<passes::TextEdit>& promising_;
  const Result& result_;
  const OriginalSource& original_;
  Explanation& explanation_;
  std::set<OriginalSource::Line> surviving_;
  BuildOptions options_;
  oracle::Oracle oracle_;
};

}  // namespace

void find_workarounds(const ExplainContext& context, const std::set<passes::TextEdit>& promising,
                      Explanation& explanation) {
  WorkaroundFinder(context, promising, explanation).run();
}

}  // namespace clshrink
