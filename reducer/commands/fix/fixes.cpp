#include "reducer/commands/fix/fixes.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include <fmt/ranges.h>
#include "oracle/base/json_fields.h"
#include "oracle/json.h"
#include "reducer/engine/blow_up/culprit/tuning.h"
#include "reducer/support/storage/file_set.h"
#include "reducer/support/storage/files.h"
#include "reducer/support/storage/version.h"

namespace clshrink {
NLOHMANN_JSON_SERIALIZE_ENUM(OutputCheck::Outcome, {{OutputCheck::Outcome::not_run, "not run"},
                                                    {OutputCheck::Outcome::same, "same output"},
                                                    {OutputCheck::Outcome::not_reached, "not reached"},
                                                    {OutputCheck::Outcome::differs, "different output"}})

void json_fields(Is<Remark> auto& remark, const auto& field) {
  field("what", remark.what);
  field("where", remark.where);
}
CLSHRINK_JSON(Remark)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RegisterUse, registers, spill_bytes, stack_bytes)

void json_fields(Is<Fix> auto& fix, const auto& field) {
  field("name", fix.name);
  field("change", fix.change.what);
  field("where", fix.change.where);
  field("cost", fix.cost);
  field("share_left", fix.share_left);
  field("register_use", fix.registers);
  field("changed_lines", fix.patch.lines);
  field("needs_other_options", fix.needs_other_options);
  field("turns_optimiser_off", fix.turns_optimiser_off);
  field("output", fix.output.outcome);
  field("output_detail", fix.output.detail);
  field("run_seconds", fix.output.time);
  field("original_run_seconds", fix.output.original_time);
}

void to_json(nlohmann::json& json, const Fix& fix) {
  put_fields(json, fix);
  oracle::put_options(json, "options", fix.options);
  if (fix.has_patch())
    json.update({{"patch", fix.name + ".patch"},
                 {"patch_folder", fix.patch.folder},
                 {"patch_needs_utf8", fix.patch.needs_utf8}});
  if (!fix.guard.empty()) json.update({{"guard", fix.guard}, {"guarded_patch", fix.name + "-guarded.patch"}});
}

void from_json(const nlohmann::json& json, Fix& fix) {
  fix.patch = {.folder = json.value("patch_folder", ""), .needs_utf8 = json.value("patch_needs_utf8", false)};
  fix.guarded_patch = fix.patch;
  fix.guard = json.value("guard", "");
  fix.options = oracle::options_in(json, "options");
  fix.needs_other_options = !fix.has_patch();
  get_fields(json, fix);
}

void json_fields(Is<Fixes> auto& fixes, const auto& field) {
  field("complete", fixes.is_complete);
  field("builds", fixes.builds);
  field("judged_by_script", fixes.is_judged_by_script);
  field("original", fixes.original);
  field("limits", fixes.limits);
  field("fixes", fixes.fixes);
  field("advice", fixes.advice);
  field("original_register_use", fixes.original_registers);
  field("cause", fixes.cause);
  field("multipliers", fixes.multipliers);
  field("tried_in_vain", fixes.tried_in_vain);
  field("rejected", fixes.rejected);
  field("not_applicable", fixes.not_applicable);
  field("caveat", fixes.caveat);
}
CLSHRINK_JSON(Fixes)

namespace {

constexpr int fixes_format = 1;

// Run times that differ by less than the noise count as equal.
auto rank_of(const Fix& fix) {
  constexpr double noise = 1.2;
  const auto& [outcome, detail, time, original_time] = fix.output;
  const double steps =
      time ? std::trunc(std::log(*time / original_time.value_or(Seconds(1))) / std::log(noise)) : INFINITY;
  return std::tuple(outcome, fix.share_left > tuned::cheap_share, steps, fix.turns_optimiser_off, fix.patch.lines,
                    fix.cost.cpu_time);
}

// Under their own names, unless two have the same.
FileSet best_files(const Patch& patch) {
  FileSet by_name, by_path;
  for (const auto& [path, text] : patch.files)
    by_path["best/" + path] = by_name["best" / std::filesystem::path(path).filename()] = text;
  return by_name.size() == by_path.size() ? by_name : by_path;
}

}  // namespace

void Fixes::rank() { std::ranges::sort(fixes, {}, rank_of); }

std::string Fixes::add(Fix fix) {
  while (std::ranges::count(fixes, fix.name, &Fix::name) > 0) fix.name += "-other";
  fixes.push_back(fix);
  rank();
  return fix.name;
}

const Fix* Fixes::best_source_fix() const {
  const auto best = std::ranges::find_if(fixes, &Fix::is_source_fix);
  return best == fixes.end() ? nullptr : &*best;
}

void Fixes::take_over(const Fixes& earlier, const std::filesystem::path& folder) {
  for (const Fix& old : earlier.fixes) {
    const bool has_lost_patch = old.has_patch() && !std::filesystem::is_regular_file(folder / (old.name + ".patch"));
    if (!has_lost_patch && std::ranges::count(fixes, old.name, &Fix::name) == 0 &&
        std::ranges::count(tried_in_vain, old.change.what) == 0)
      add(old);
  }
  if (advice.empty()) advice = earlier.advice;
  if (multipliers.size() < earlier.multipliers.size()) multipliers = earlier.multipliers, cause = earlier.cause;
}

FileSet Fixes::patch_files(const std::string& prefix) const {
  FileSet files;
  for (const Fix& fix : fixes) {
    if (!fix.patch.diff.empty()) files[prefix + fix.name + ".patch"] = fix.patch.diff;
    if (!fix.guarded_patch.diff.empty()) files[prefix + fix.name + "-guarded.patch"] = fix.guarded_patch.diff;
  }
  return files;
}

std::vector<std::string> Fixes::misses_in_words() const {
  std::vector<std::string> lines;
  if (!tried_in_vain.empty()) lines.push_back(fmt::format("Did not help: {}.", fmt::join(tried_in_vain, "; ")));
  if (!rejected.empty())
    lines.push_back(
        fmt::format("Could not be tested, as the compiler rejects the change: {}.", fmt::join(rejected, "; ")));
  std::vector<std::string> unsafe;
  for (const Fix& fix : fixes)
    if (!fix.is_usable()) unsafe.push_back(fix.change.what);
  if (!unsafe.empty()) lines.push_back(fmt::format("Not safe, as the output changes: {}.", fmt::join(unsafe, "; ")));
  if (!not_applicable.empty() && best_source_fix() == nullptr)
    lines.push_back(fmt::format("Not tried, as there is no safe place for them: {}.", fmt::join(not_applicable, "; ")));
  if (!caveat.empty()) lines.push_back(caveat);
  return lines;
}

std::string Fixes::effect_of(const Fix& fix) const {
  return is_judged_by_script ? "the test script no longer exits with 0" : "builds in " + to_string(fix.cost);
}

std::string Fixes::registers_of(const Fix& fix) const {
  if (!fix.registers) return "";
  return to_string(*fix.registers) + (original_registers ? "; without it, " + to_string(*original_registers) : "");
}

std::string to_string(OutputCheck::Outcome outcome) { return nlohmann::json(outcome); }

std::string in_words(OutputCheck::Outcome outcome) {
  if (outcome == OutputCheck::Outcome::not_run) return "output not checked";
  return outcome == OutputCheck::Outcome::not_reached ? "output not checked, as the changed code was not reached"
                                                      : to_string(outcome);
}

std::string run_time_in_words(const OutputCheck& output) {
  if (!output.time) return "";
  const std::string time = fmt::format("{:.3g} ms", output.time->count() * 1000);
  return output.original_time ? fmt::format("{} ({:.2f}x)", time, *output.time / *output.original_time) : time;
}

Fixes read_fixes(const std::filesystem::path& folder) {
  finish_writes(folder);
  return exists(folder / fixes_file) ? read_json(folder / fixes_file, fixes_format).get<Fixes>() : Fixes();
}

std::vector<std::string> write_fixes(const std::filesystem::path& folder, const Fixes& fixes) {
  const FileSet best = fixes.best_source_fix() != nullptr ? best_files(fixes.best_source_fix()->patch) : FileSet();
  FileSet files = fixes.patch_files();
  files.insert(best.begin(), best.end());
  nlohmann::json json = fixes;
  json.update({{"format", fixes_format}, {"clshrink", version()}});
  files[fixes_file] = to_text(json, 2) + '\n';
  return replace_own_files(folder, "fixes", files, [&](const std::string& name) {
    return !fixes.is_complete && (best.empty() || !name.starts_with("best/"));
  });
}

}  // namespace clshrink
