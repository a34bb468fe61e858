#include "reducer/fix/fixes.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "oracle/json.h"
#include "reducer/storage/file_set.h"
#include "reducer/storage/files.h"
#include "reducer/storage/version.h"

namespace clshrink {
namespace {

constexpr int fixes_format = 1;

// Run times that differ by less than the noise count as equal.
auto rank_of(const Fix& fix) {
  constexpr double noise = 1.2;
  const auto& [outcome, detail, time, original_time] = fix.output;
  const double steps =
      time ? std::trunc(std::log(*time / original_time.value_or(Seconds(1))) / std::log(noise)) : INFINITY;
  return std::tuple(outcome, steps, fix.turns_optimiser_off, fix.patch.lines, fix.cost.cpu_time);
}

nlohmann::json json_of(const Fix& fix) {
  nlohmann::json json{{"name", fix.name},
                      {"change", fix.change.what},
                      {"where", fix.change.where},
                      {"cost", fix.cost},
                      {"changed_lines", fix.patch.lines},
                      {"turns_optimiser_off", fix.turns_optimiser_off},
                      {"output", to_string(fix.output.outcome)},
                      {"output_detail", fix.output.detail},
                      {"run_seconds", fix.output.time},
                      {"original_run_seconds", fix.output.original_time}};
  oracle::put_options(json, "options", fix.options);
  if (!fix.patch.diff.empty()) json["patch"] = fix.name + ".patch", json["patch_folder"] = fix.patch.folder.string();
  if (!fix.guard.empty()) json["guard"] = fix.guard, json["guarded_patch"] = fix.name + "-guarded.patch";
  return json;
}

// Under their own names, unless two have the same.
FileSet best_files(const Patch& patch) {
  FileSet by_name, by_path;
  for (const auto& [path, text] : patch.files)
    by_path["best/" + path] = by_name["best" / std::filesystem::path(path).filename()] = text;
  return by_name.size() == by_path.size() ? by_name : by_path;
}

}  // namespace

void Fixes::add(Fix fix) {
  while (std::ranges::count(fixes, fix.name, &Fix::name) > 0) fix.name += "-other";
  fixes.push_back(std::move(fix));
  std::ranges::sort(fixes, {}, rank_of);
}

const Fix* Fixes::best_source_fix() const {
  const auto best = std::ranges::find_if(fixes, &Fix::is_source_fix);
  return best == fixes.end() ? nullptr : &*best;
}

std::string to_string(OutputCheck::Outcome outcome) {
  constexpr std::array names{"same output", "not run", "different output"};
  return names.at(static_cast<std::size_t>(outcome));
}

std::string run_time_in_words(const OutputCheck& output) {
  if (!output.time) return "";
  const std::string time = fmt::format("{:.3g} ms", output.time->count() * 1000);
  return output.original_time ? fmt::format("{} ({:.2f}x)", time, *output.time / *output.original_time) : time;
}

std::vector<std::string> write_fixes(const std::filesystem::path& folder, const Fixes& fixes) {
  FileSet files = fixes.best_source_fix() != nullptr ? best_files(fixes.best_source_fix()->patch) : FileSet();
  nlohmann::json json{{"format", fixes_format},
                      {"clshrink", version()},
                      {"complete", fixes.is_complete},
                      {"original", fixes.original},
                      {"limits", fixes.limits},
                      {"fixes", nlohmann::json::array()},
                      {"advice", nlohmann::json::array()},
                      {"tried_in_vain", fixes.tried_in_vain}};
  for (const Fix& fix : fixes.fixes) {
    json["fixes"].push_back(json_of(fix));
    if (!fix.patch.diff.empty()) files[fix.name + ".patch"] = fix.patch.diff;
    if (!fix.guard.empty()) files[fix.name + "-guarded.patch"] = fix.guarded_patch.diff;
  }
  for (const auto& [what, where] : fixes.advice) json["advice"].push_back({{"what", what}, {"where", where}});
  files[fixes_file] = to_text(json, 2) + '\n';
  return replace_own_files(folder, "fixes", files, Earlier::removed);
}

}  // namespace clshrink
