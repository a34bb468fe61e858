#include "reducer/commands/profile/files.h"

#include <cmath>

#include "oracle/json.h"
#include "reducer/commands/profile/views.h"
#include "reducer/commands/profile/words.h"
#include "reducer/engine/blow_up/measure/stages.h"
#include "reducer/support/storage/files.h"
#include "reducer/support/storage/version.h"
#include "reducer/support/templates/render.h"

namespace clshrink {
namespace {

using nlohmann::json;

constexpr int profile_format = 1;

constexpr const char* profile_template =
#include "reducer/commands/profile/page.html.inc"
    ;

json json_of(const Probe& probe, const ProfileWords& words) {
  return {{"change", words.change(probe)},
          {"cost", probe.cost},
          {"stopped", probe.was_stopped},
          {"rejected", probe.was_rejected}};
}

json json_of(const Culprit& culprit, const CostProfile& profile, const Problem& problem) {
  constexpr const char* kinds[] = {"function", "loop", "variable"};
  const ProfileWords words(profile, problem);
  json path = json::array(), proofs = json::array();
  for (const PathStep& step : path_to(culprit, profile, problem.source)) {
    path.push_back({{"function", step.function},
                    {"file", problem.source.path_of(step.line)},
                    {"line", step.line.second},
                    {"kind", kinds[static_cast<int>(step.kind)]},
                    {"is_cause", culprit.place() == step.place},
                    {"estimate", {{"count", step.count}, {"copies", step.copies}, {"share", step.share}}}});
  }
  for (const std::optional<Probe>& probe : {culprit.without_roots, culprit.alone, culprit.cured})
    if (probe) proofs.push_back(json_of(*probe, words));
  return {{"summary", words.headline(culprit)}, {"is_sum", culprit.is_sum}, {"path", path}, {"proofs", proofs}};
}

std::string summary_text(const CostProfile& profile, const Problem& problem) {
  json stages = json::array(), culprits = json::array(), builds = json::array();
  for (const auto& [name, architecture, cost] : stages_in(profile.input.profile, Resource::time))
    stages.push_back({{"name", name},
                      {"architecture", architecture},
                      {"cpu_seconds", cost.cpu_time.count()},
                      {"memory_bytes", cost.memory.count}});
  for (const Culprit& culprit : profile.culprits) culprits.push_back(json_of(culprit, profile, problem));
  for (const Probe& probe : profile.probes) builds.push_back(json_of(probe, {profile, problem}));
  return to_text({{"format", profile_format},
                  {"clshrink", version()},
                  {"complete", profile.is_complete},
                  {"cost", profile.input.cost},
                  {"stopped", profile.was_input_stopped()},
                  {"empty_cost", profile.empty},
                  {"stages", stages},
                  {"culprits", culprits},
                  {"builds", builds}},
                 2) +
         '\n';
}

// A line for each stack, with the instructions that are its own.
std::string folded_stacks(const CodeTree& code, const OriginalSource& source) {
  constexpr double least_share = 0.0001;
  std::vector<std::pair<std::string, double>> lines;
  std::vector<std::size_t> around;  // the lines of the boxes that hold this one
  const double whole = code.size_of(code.all_roots());
  for (const Box& box : boxes_of(code, source, least_share)) {
    around.resize(box.depth);
    std::string frame =
        printable(fmt::format("{} {}", box.step.kind == passes::CodeMap::Kind::loop ? "loop" : box.step.function,
                              source.in_words({box.step.line})));
    std::ranges::replace_if(frame, [](char letter) { return letter == ';' || letter == '\n'; }, ' ');
    if (!around.empty()) lines[around.back()].second -= box.step.share * whole;
    lines.emplace_back((around.empty() ? "" : lines[around.back()].first + ';') + frame, box.step.share * whole);
    around.push_back(lines.size() - 1);
  }
  std::string text;
  for (const auto& [stack, size] : lines)
    if (size >= 0.5) text += fmt::format("{} {:.0f}\n", stack, size);
  return text;
}

std::string page_text(const CostProfile& profile, const Problem& problem) {
  const ProfileWords words(profile, problem);
  std::vector<Bar> bars{{"as it is", profile.input.cost, profile.was_input_stopped()}};
  for (const Probe& probe : profile.probes)
    if (!probe.was_rejected) bars.push_back({words.change(probe), probe.cost, probe.was_stopped});
  bars.push_back({"an empty kernel", profile.empty});
  json page{{"kernel", problem.spec.kernel.filename().string()},
            {"version", version()},
            {"cost", words.cost()},
            {"stages", words.stages()},
            {"topics", topics_view(profile.is_costly ? std::vector<Topic>{{"What is wrong", words.cause()}}
                                                     : std::vector<Topic>())},
            {"bars", bars_view(bars)}};
  add_source_views(page, &profile, problem.source, {});
  return render(profile_template, page);
}

}  // namespace

FileSet profile_files(const CostProfile& profile, const Problem& problem) {
  return {{"profile.json", summary_text(profile, problem)},
          {"profile.folded", folded_stacks(profile.code, problem.source)},
          {profile_page, page_text(profile, problem)}};
}

}  // namespace clshrink
