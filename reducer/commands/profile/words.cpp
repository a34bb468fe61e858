#include "reducer/commands/profile/words.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "reducer/engine/blow_up/measure/stages.h"

namespace clshrink {
namespace {

using Kind = passes::CodeMap::Kind;

std::string sentence(std::string text) {
  if (text.starts_with("a ") || text.starts_with("the ") || text.starts_with("with") || text.starts_with("one "))
    text[0] = static_cast<char>(std::toupper(text[0]));
  return text + '.';
}

std::string shortened(const std::string& name) {
  constexpr std::size_t longest = 60;
  return name.size() <= longest ? name : without_template_arguments(name) + "<...>";
}

std::string count_in_words(const PathStep& step, bool is_first, bool is_evaluated) {
  if (std::round(step.count) < 2) return "";
  const char* unit = is_first                  ? "instances"
                     : step.kind != Kind::loop ? "calls"
                     : is_evaluated            ? "trips"
                                               : "unrolled trips";
  const bool adds_up = std::round(step.copies) > std::round(step.count);
  return fmt::format("{} {}{}", amount_in_words(step.count), unit,
                     adds_up ? ", " + amount_in_words(step.copies) + " in all" : "");
}

}  // namespace

std::string cost_in_words(const Cost& cost, bool was_stopped) { return (was_stopped ? "over " : "") + to_string(cost); }

std::string amount_in_words(double amount) {
  if (amount >= 1e12) return fmt::format("{:.1e}", amount);
  if (amount >= 1e6)
    return fmt::format("{:.1f} {}", amount / (amount < 1e9 ? 1e6 : 1e9), amount < 1e9 ? "million" : "billion");
  const long whole = std::lround(amount);
  return whole < 1000 ? std::to_string(whole) : fmt::format("{},{:03}", whole / 1000, whole % 1000);
}

std::string ProfileWords::label(const PathStep& step) {
  if (step.kind == Kind::loop) return "a loop";
  return shortened(step.function) + (step.kind == Kind::function ? "()" : "");
}

std::string ProfileWords::cost() const {
  const char* ending = !profile_.was_input_stopped() ? ""
                       : profile_.input.over_limit   ? ", and was stopped there"
                                                     : ", and then fails";
  return fmt::format("Building {} on {} takes {}{}. An empty kernel takes {}.",
                     problem_.spec.kernel.filename().string(), describe(problem_.spec.target, problem_.facts),
                     cost_in_words(profile_.input.cost, profile_.input.over_limit), ending, to_string(profile_.empty));
}

std::string ProfileWords::stages() const {
  constexpr double least_share = 0.1;
  std::vector<std::string> sentences;
  for (const Resource resource : profile_.scarce()) {
    const std::vector<StageCost> stages = stages_in(profile_.input.profile, resource);
    double whole = 0;
    for (const StageCost& stage : stages) whole += amount_of(resource, stage.cost);
    std::vector<std::string> shares;
    for (const auto& [name, architecture, cost] : stages) {
      if (const double share = amount_of(resource, cost) / whole; share >= least_share)
        shares.push_back(
            fmt::format("{}{} ({:.0f}%)", name, architecture.empty() ? "" : " for " + architecture, 100 * share));
    }
    if (!shares.empty())
      sentences.push_back(
          fmt::format("The {} goes to {}.", resource == Resource::time ? "time" : "memory", fmt::join(shares, ", ")));
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

// "blur()", "144 instances of attend() and 1 other kernel function"
std::string ProfileWords::kernels(const Indices& kernels, Naming naming) const {
  Indices telling;
  for (const std::size_t kernel : kernels) telling.push_back(profile_.telling_parts.at(kernel));
  const CodeTree::Node largest = profile_.code.nodes_for(telling).front();
  const std::size_t instances =
      std::ranges::count_if(telling, [&](std::size_t part) { return largest.parts.contains(part); });
  const std::size_t others = kernels.size() - instances;
  if (naming == Naming::nameless)
    return kernels.size() == 1 ? "one kernel function" : counted(kernels.size(), "kernel function");
  return (instances == 1 ? shortened(largest.name)
                         : fmt::format("{} instances of {}", instances, without_template_arguments(largest.name))) +
         "()" + (others == 0 ? "" : " and " + counted(others, "other kernel function"));
}

std::string ProfileWords::subject(std::size_t place, Naming naming) const {
  const passes::CodeMap& map = profile_.code.map();
  const Kind kind = map.places[place].kind;
  if (naming == Naming::nameless)
    return kind == Kind::function ? "a function" : kind == Kind::loop ? "a loop" : "a table";
  const auto is_of_place = [&](const passes::CodeMap::Part& part) { return part.place == place && !part.name.empty(); };
  const std::string name = without_template_arguments(std::ranges::find_if(map.parts, is_of_place)->name);
  if (kind != Kind::loop) return kind == Kind::function ? name + "()" : "the table " + name;
  return fmt::format("the loop at {} in {}()",
                     problem_.source.in_words({problem_.source.line_at(map.places[place].offset)}), name);
}

std::string ProfileWords::change(const Probe& probe, Naming naming) const {
  const Indices& all = profile_.code.map().kernels;
  if (probe.kernels.empty() && !all.empty())
    return all.size() == 1 ? "with the kernel function emptied"
                           : fmt::format("with all {} kernel functions emptied", all.size());
  Indices emptied = all;
  std::erase_if(emptied, [&](std::size_t kernel) { return std::ranges::count(probe.kernels, kernel) > 0; });
  std::vector<std::string> changes;
  if (!emptied.empty())
    changes.push_back(emptied.size() <= probe.kernels.size() && probe.cures.empty()
                          ? "without " + kernels(emptied, naming)
                          : "with only " + kernels(probe.kernels, naming));
  if (probe.cures.size() == 1) {
    const Kind kind = profile_.code.map().places[probe.cures.front()].kind;
    changes.push_back(fmt::format("with {} {}", subject(probe.cures.front(), naming),
                                  kind == Kind::function ? "out of line"
                                  : kind == Kind::loop   ? "rolled"
                                                         : "left blank"));
  }
  if (probe.cures.size() > 1)
    changes.push_back(fmt::format("with {} functions and loops out of line or rolled", probe.cures.size()));
  return fmt::format("{}", fmt::join(changes, ", and "));
}

// What the estimate says of a place that has been proved.
std::string ProfileWords::place_in_words(const Culprit& culprit, std::size_t place, Naming naming) const {
  const CodeTree& code = profile_.code;
  const std::vector<CodeTree::Suspect> suspects = code.suspects(code.with_variables(culprit.roots));
  const CodeTree::Suspect& suspect = *std::ranges::find(suspects, place, &CodeTree::Suspect::place);
  const std::string name = subject(place, naming), copies = amount_in_words(suspect.copies);
  const bool has_copies = std::round(suspect.copies) > 1;
  const Kind kind = code.map().places[place].kind;
  if (kind == Kind::variable)
    return "the cost comes from " + name + (has_copies ? ", which has " + copies + " instances" : "");
  // The compiler has made copies that the estimate does not have.
  if (!has_copies) return name + (kind == Kind::function ? " is inlined" : " is unrolled");
  return fmt::format("{} is {}, and is about {:.0f}% of {} code", name,
                     kind == Kind::function ? "inlined about " + copies + " times"
                                            : "unrolled into about " + copies + " copies of its body",
                     100 * suspect.share, culprit.roots.size() < code.map().kernels.size() ? "that" : "the");
}

std::string ProfileWords::headline(const Culprit& culprit, Naming naming) const {
  const CodeTree& code = profile_.code;
  std::vector<std::string> sentences;
  if (culprit.is_sum) {
    sentences.push_back(
        sentence("the cost adds up over " + kernels(culprit.roots, naming) + ", none of which was found to be slow"));
  } else if (culprit.without_roots) {
    const std::size_t all = code.map().kernels.size();
    sentences.push_back(fmt::format(
        "{} cost lies in {}.", culprit.roots.size() < all ? fmt::format("Of the {} kernel functions, the", all) : "The",
        kernels(culprit.roots, naming)));
  } else if (culprit.alone) {
    sentences.push_back(fmt::format("Of the {} kernel functions, several are costly. One is {}.",
                                    code.map().kernels.size(),
                                    naming == Naming::named ? kernels(culprit.roots, naming) : "costly by itself"));
  }
  if (culprit.cured && !culprit.place())
    sentences.emplace_back("No one call or loop was found to be the cause, but several together are.");
  if (culprit.place()) sentences.push_back(sentence(place_in_words(culprit, *culprit.place(), naming)));
  if (sentences.empty()) return "No build has proved a culprit. By the estimate, the most code is here:";
  return fmt::format("{}", fmt::join(sentences, " "));
}

std::vector<std::string> ProfileWords::proofs(const Culprit& culprit, Naming naming) const {
  std::vector<std::string> lines;
  for (const std::optional<Probe>& probe : {culprit.without_roots, culprit.alone, culprit.cured})
    if (probe && !probe->was_rejected)
      lines.push_back(sentence(fmt::format("{}, the build takes {}", change(*probe, naming),
                                           cost_in_words(probe->cost, probe->was_stopped))));
  return lines;
}

std::vector<std::string> ProfileWords::path_table(const Culprit& culprit) const {
  const std::vector<PathStep> steps = path_to(culprit, profile_, problem_.source);
  std::vector<std::array<std::string, 3>> rows;
  std::size_t widths[2] = {};
  for (const PathStep& step : steps) {
    rows.push_back({std::string(2 * rows.size() + 2, ' ') + label(step), problem_.source.in_words({step.line}),
                    count_in_words(step, rows.empty(), steps.front().kind == Kind::variable)});
    for (const int column : {0, 1}) widths[column] = std::max(widths[column], rows.back()[column].size());
  }
  std::vector<std::string> lines;
  for (const auto& [name, place, count] : rows) {
    std::string line = fmt::format("{:<{}}  {:<{}}  {}", name, widths[0], place, widths[1], count);
    lines.push_back(line.erase(line.find_last_not_of(' ') + 1));
  }
  return lines;
}

std::string ProfileWords::outside_kernels() const {
  return fmt::format("The cost lies outside the kernel functions: {}, the build still takes {}.",
                     change(*profile_.floor), cost_in_words(profile_.floor->cost, profile_.floor->was_stopped));
}

std::vector<std::string> ProfileWords::cause() const {
  std::vector<std::string> lines;
  if (profile_.is_outside_kernels()) lines.push_back(outside_kernels());
  for (const Culprit& culprit : profile_.culprits) {
    lines.push_back(headline(culprit));
    std::ranges::move(path_table(culprit), std::back_inserter(lines));
    for (const std::string& proof : proofs(culprit, Naming::named)) lines.push_back(proof);
  }
  if (profile_.is_costly && profile_.culprits.empty())
    lines.emplace_back(profile_.is_outside_kernels() ? "Look at the headers, the templates and the host's code."
                                                     : "clshrink's own Clang finds no kernel function in this source, "
                                                       "so it cannot say where the cost comes from.");
  if (!profile_.culprits.empty())
    lines.emplace_back("The costs are measured. The counts and shares are estimated from the source.");
  if (!profile_.culprits.empty() && problem_.spec.target.is_script())
    lines.emplace_back(
        "With a test script, a changed kernel that does not compile looks cheap too. Use --command to be sure.");
  return lines;
}

std::vector<Remark> ProfileWords::remarks() const {
  std::vector<Remark> remarks;
  if (problem_.spec.target.is_script()) return remarks;
  if (profile_.is_outside_kernels()) remarks.push_back({outside_kernels()});
  for (const Culprit& culprit : profile_.culprits) {
    const std::vector<std::string> proved = proofs(culprit, Naming::nameless);
    if (!proved.empty())
      remarks.push_back({fmt::format("{} {}", headline(culprit, Naming::nameless), fmt::join(proved, " ")),
                         culprit.place() ? subject(*culprit.place(), Naming::named) : ""});
  }
  return remarks;
}

}  // namespace clshrink
