#include "reducer/engine/result/result.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <nlohmann/json.hpp>

#include "oracle/base/errors.h"
#include "oracle/capture_layer/protocol.h"
#include "oracle/compilers/command.h"
#include "oracle/json.h"
#include "reducer/engine/input/input.h"
#include "reducer/engine/input/launch_file.h"
#include "reducer/support/storage/file_set.h"
#include "reducer/support/storage/files.h"
#include "reducer/support/storage/migrations.h"
#include "reducer/support/storage/version.h"

namespace clshrink {

namespace fs = std::filesystem;
using nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Extent, lines, tokens, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(PassFigures, builds, gains, tokens_removed, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(OtherFailure, outcome, signature, kernel, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Origin, file, line, code)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(GrowthLaw::Row, copies, setting, cost, failed, code)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(GrowthLaw, knob, one_copy, rows, is_of_memory, empty_cost,
                                                repeats_program)
NLOHMANN_JSON_SERIALIZE_ENUM(Result::Status, {{Result::Status::running, "running"},
                                              {Result::Status::stopped, "stopped"},
                                              {Result::Status::finished, "finished"}})

void json_fields(Is<Result> auto& result, const auto& field) {
  field("status", result.status);
  field("kernel", result.spec.kernel);
  field("target", result.spec.target);
  field("max_memory_bytes", result.spec.max_memory);
  field("timeout_seconds", result.spec.timeout);
  field("default_limits", result.default_limits);
  field("facts", result.facts);
  field("compiler_fingerprint", result.compiler_fingerprint);
  field("used_files", result.used_files);
  field("input_message", result.input_message);
  field("environment", result.environment);
  field("files", result.files);
  field("input_digests", result.input_digests);
  field("macros_asked", result.predefined.asked);
  field("macros_defined", result.predefined.defined);
  field("probes", result.probes);
  field("launch_digests", result.launch_digests);
  field("verdict", result.verdict);
  field("small_launch_verdict", result.small_launch_verdict);
  field("needed_command", result.needed_command);
  field("builds_if", result.builds_if);
  field("input_builds_if", result.input_builds_if);
  field("reproduced", result.reproduced);
  field("attempts", result.attempts);
  field("blow_up", result.spec.blow_up);
  field("empty_cost", result.empty_cost);
  field("input_cost", result.input_cost);
  field("input_was_stopped", result.was_input_stopped);
  field("law", result.law);
  field("likeness", result.likeness);
  field("cost", result.cost);
  field("minimal", result.is_minimal);
  field("quick", result.was_quick);
  field("before", result.before);
  field("after", result.after);
  field("builds", result.builds);
  field("unused_builds", result.unused_builds);
  field("seconds", result.time);
  field("compiler_seconds", result.compiler_time);
  field("own_peak_memory_bytes", result.own_peak_memory);
  field("passes", result.passes);
  field("history", result.history);
  field("other_failures", result.other_failures);
}

namespace {

constexpr int result_format = 1;

void each_option_list(auto& result, const auto& field) {
  field("options", result.spec.options);
  field("preprocessor_options", result.preprocessor_options);
  field("needed_options", result.needed_options);
  field("cure", result.cure);
}

std::string versioned(json object) {
  object["format"] = result_format;
  return to_text(object, 2) + '\n';
}

// The layout changes white space, and where the lines of a macro end. JSON may have replaced bytes that are not ASCII.
// A stored kernel may also have a comment of the layout's at the end of a namespace.
std::string without_spaces(std::string code) {
  static const RE2 comment(R"(// namespace.*|/\* namespace[^*]*\*/)", RE2::Latin1);
  RE2::GlobalReplace(&code, comment, "");
  std::erase_if(code, [](unsigned char letter) { return std::isspace(letter) != 0 || letter == '\\' || letter > 127; });
  return code;
}

constexpr const char* advice_if_damaged = "Reduce the kernel again, into another folder.";

Result result_in(const fs::path& folder, json from) {
  std::ignore = from.at("status");
  migrate_result(from);
  Result result;
  get_fields(from, result);
  each_option_list(result, [&](const char* name, auto& options) { options = oracle::options_in(from, name); });
  result.predefined.options = parser_options(result.preprocessor_options, result.spec.target);
  if (fs::exists(folder / result_file::log)) result.verdict.log = read_file(folder / result_file::log);
  migrate_verdict(from["verdict"], result.verdict);
  return result;
}

}  // namespace

oracle::Target Result::needed_target() const {
  oracle::Target target = spec.target;
  if (!needed_command.empty()) target.compiler = oracle::Command(needed_command, target.compiler->users_folder());
  return target;
}

std::vector<std::string> Result::when_it_builds() const {
  std::vector<std::string> sentences;
  for (const auto& [what, changes] :
       {std::pair("The original file", input_builds_if), {"The reduced kernel", builds_if}})
    if (!changes.empty()) sentences.push_back(fmt::format("{} builds {}.", what, fmt::join(changes, ", or ")));
  return sentences;
}

Result read_result(const fs::path& folder) {
  finish_writes(folder);
  const fs::path file = folder / result_file::summary;
  if (!fs::exists(file)) {
    throw BadInput(
        fmt::format("{} holds no reduction. Give a folder that `clshrink reduce` wrote, such as KERNEL.shrink, or a "
                    "batch's results/NAME.\nA kernel or a captured build has to be reduced first.",
                    folder.string()));
  }
  return read_stored(file, result_format, advice_if_damaged, std::bind_front(result_in, folder));
}

void load_stored_launch(const fs::path& folder, const char* launch, Result& result, const std::stop_token& stop) {
  if (!result.spec.target.check) return;
  load_launch(*result.spec.target.check, folder / launch / oracle::capture::launch_file,
              read_file(folder / result_file::whole_input), result.predefined.options, stop);
}

bool is_launch_edited(const fs::path& folder, const char* launch, const Result& result) {
  const auto written = result.launch_digests.find(launch);
  return written != result.launch_digests.end() && written->second != digest_of_launch(folder / launch);
}

void refuse_damaged_input(const fs::path& folder, const Result& result) {
  for (const auto& [name, digest] : result.input_digests) {
    if (fs::is_regular_file(folder / name) && digest_of(read_file(folder / name)) == digest) continue;
    throw BadInput(
        fmt::format("{} is damaged: it is no longer the copy that clshrink made of your input. Restore it, or "
                    "reduce the kernel again into another folder.",
                    (folder / name).string()));
  }
}

bool is_result_folder(const fs::path& folder) {
  std::error_code ignored;
  if (!fs::is_regular_file(folder / result_file::summary, ignored)) return false;
  const json from = from_text(read_file(folder / result_file::summary));
  return from.contains("clshrink") && from.contains("format");
}

bool has_saved_kernel(const fs::path& folder, const Result& result) {
  if (!fs::is_regular_file(folder / result.kernel_file()) || !fs::exists(folder / result_file::origins)) return false;
  const std::string text = read_file(folder / result.kernel_file());
  // The input as it was built first has #line directives of ours, which have no origin.
  const auto input = result.input_digests.find(result_file::whole_input);
  if (!result.is_cut() && text.size() == result.after.bytes && input != result.input_digests.end() &&
      input->second == digest_of(text))
    return true;
  std::string tokens;
  for (const Origin& origin : read_origins(folder)) tokens += origin.code;
  return text.size() == result.after.bytes && without_spaces(text) == without_spaces(tokens);
}

std::string summary_text(const Result& result) {
  json to{{"clshrink", version()},
          {"outcome", result.has_kernel() ? json(to_string(result.verdict.outcome)) : json()},
          {"signature", to_string(result.verdict.signature)},
          {"reproduction_rate", result.attempts == 0 ? 0 : 1.0 * result.reproduced / result.attempts}};
  put_fields(to, result);
  each_option_list(result, [&](const char* name, const auto& options) { oracle::put_options(to, name, options); });
  to["verdict"].erase("log");
  to["verdict"].erase("profile");
  if (result.law) {
    const std::optional<Exponent> exponent = exponent_of(*result.law);
    to["law"].update({{"exponent", exponent ? json(exponent->value) : json()},
                      {"exponent_error", exponent ? json(exponent->error) : json()}});
  }
  return versioned(std::move(to));
}

std::vector<Origin> read_origins(const fs::path& folder) {
  return read_stored(folder / result_file::origins, result_format, advice_if_damaged,
                     [](const json& from) { return from.at("origins").get<std::vector<Origin>>(); });
}

std::string origins_text(const passes::Kernel& kernel) {
  std::vector<Origin> origins;
  for (const passes::Token& token : kernel.tokens) {
    if (origins.empty() || origins.back().file != token.origin.file || origins.back().line != token.origin.line) {
      origins.push_back({token.origin.file, token.origin.line, token.text});
    } else {
      origins.back().code += ' ' + token.text;
    }
  }
  return versioned({{"origins", origins}});
}

fs::path input_copy(const Result& result, std::size_t file) {
  return fs::path("input") / std::to_string(file) / fs::path(result.files.at(file)).filename();
}

}  // namespace clshrink
