#include "reducer/commands/report/report.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <nlohmann/json.hpp>

#include "oracle/base/errors.h"
#include "reducer/commands/capture/captured_build.h"
#include "reducer/commands/capture/library_search.h"
#include "reducer/commands/explain/own_faults.h"
#include "reducer/commands/explain/versions.h"
#include "reducer/commands/report/anonymise.h"
#include "reducer/commands/report/formats.h"
#include "reducer/commands/report/public_words.h"
#include "reducer/commands/report/scrubber.h"
#include "reducer/commands/report/steps.h"
#include "reducer/engine/blow_up/measure/likeness.h"
#include "reducer/engine/failure/blame.h"
#include "reducer/support/storage/file_set.h"
#include "reducer/support/storage/files.h"

namespace clshrink {
namespace {

namespace fs = std::filesystem;

using Warnings = std::vector<std::string>;

const std::vector<std::string> report_files{"report/kernel.cl.txt", "report/kernel.cu.txt", "report/kernel.hip.txt",
                                            "report/repro.zip",     "report/forum.txt",     "report/email.eml",
                                            "report/report.md",     "report/growth.png"};

void append(Warnings& warnings, const Warnings& more) { warnings.insert(warnings.end(), more.begin(), more.end()); }

// A command that `explain` compared with is named by its answer to --version, and may be the user's own program.
void hide_private_compilers(Explanation& explanation) {
  for (Comparison& comparison : explanation.comparisons) {
    if (comparison.target.where.find("{}") == std::string::npos) continue;
    const std::string version = public_version(comparison.target.what);
    comparison.target.what = version.empty() ? "an offline compiler" : version;
  }
}

std::vector<Topic> diagnosis_of(const SavedResult& reduced, const ReportSettings& settings, ParserClient& passes,
                                const std::stop_token& stop, WrittenReport& written) {
  const Audience audience = settings.anonymise ? Audience::vendor_of_secret_code : Audience::vendor;
  std::optional<Explanation> explanation = read_explanation(reduced.folder);
  const bool is_current = explanation && explanation->kernel == reduced.kernel;
  if (explanation && !is_current)
    written.warnings.emplace_back(
        "The diagnosis is of an earlier kernel, and is left out. Run `clshrink explain` again.");
  const std::vector<Remark> faults = is_current ? explanation->own_faults : find_own_faults(reduced, passes, stop);
  for (const Remark& fault : faults) {
    written.own_faults.push_back(fault.what);
    written.warnings.push_back(own_fault_warning + fault.what);
  }
  written.sending = fault_in(reduced.result).sending;
  if (written.sending == Sending::not_advised) written.own_faults.emplace_back(not_shown_to_be_a_bug);
  if (written.sending == Sending::advised && !faults.empty()) written.sending = Sending::up_to_user;
  std::vector<Topic> topics;
  if (is_current && settings.anonymise) hide_private_compilers(*explanation);
  if (is_current) topics = topics_of(*explanation, audience);
  if (!is_current && !faults.empty()) topics = {topics_of({.own_faults = faults}, audience).front()};
  if (auto versions = read_versions(reduced.folder)) {
    if (settings.anonymise) std::ranges::transform(versions->lines, versions->lines.begin(), only_ordinary_words);
    topics.push_back(*versions);
  }
  return topics;
}

std::string text_of_script(const SavedResult& reduced) {
  const fs::path copy = reduced.folder / result_file::script;
  const fs::path file = fs::exists(copy) ? copy : reduced.result.spec.target.compiler->script();
  const std::string text = fs::is_regular_file(file) ? read_file(file) : "";
  return text.find('\0') == std::string::npos ? text : "";
}

ReportData data_of(const SavedResult& reduced, const std::stop_token& stop) {
  Result result = reduced.result;
  if (result.small_launch_verdict) {
    result.verdict = *result.small_launch_verdict;
    load_stored_launch(reduced.folder, result_file::small_launch, result, stop);
  }
  ReportData data{.kernel = reduced.kernel,
                  .options = result.needed_options,
                  .target = result.needed_target(),
                  .script = text_of_script(reduced),
                  .verdict = result.verdict,
                  .facts = result.facts,
                  .limits = result.limits(),
                  .empty_cost = result.empty_cost,
                  .input_cost = result.input_cost,
                  .was_input_stopped = result.was_input_stopped,
                  .law = result.law,
                  .likeness = result.likeness,
                  .compared_part = compared_part_of(result.verdict.footprint),
                  .rate = reduced.rate()};
  // As in --worker 'env OCL_ICD_VENDORS=other clshrink-worker'.
  static const RE2 assignment("([A-Z_][A-Za-z0-9_]*)=(.*)");
  std::string name, value;
  for (const std::string& word : data.target.worker) {
    if (RE2::FullMatch(word, assignment, &name, &value) && steers_a_driver(name))
      data.target.environment.try_emplace(name, value);
  }
  return data;
}

void warn_of_contents(const ReportData& data, const Result& result, Warnings& warnings) {
  constexpr std::size_t many_tokens = 1000;
  if (4 * result.after.tokens > result.before.tokens || result.after.tokens > many_tokens) {
    warnings.push_back(fmt::format(
        "The reduced kernel still holds much of your code: {} of its {} tokens. Read it before you send it.",
        result.after.tokens, result.before.tokens));
  }
  if (result.status != Result::Status::finished)
    warnings.emplace_back(
        "The reduction has not finished. Run the command that started it again, to get a smaller kernel.");
  if (data.target.is_script()) {
    warnings.emplace_back(
        data.script.empty()
            ? "Your test script is not in the report. Add the compiler's command and version to the steps."
            : "Your test script is in repro.zip. Check that it runs on another machine, and add the compiler's "
              "version.");
  }
  if (const std::string held = data_held_by(data); !held.empty())
    warnings.push_back(fmt::format("repro.zip holds data from your program: {}.", held));
  Argv words = data.command();
  for (const auto& [name, value] : data.target.environment) words.push_back(value);
  for (const std::string& word : words) {
    if (const std::string path = private_path_in(word); !path.empty() && !word.starts_with("-I"))
      warnings.push_back(fmt::format("The steps name {}, which the vendor may not have.", path));
  }
}

// An anonymous report must hold nothing of `input`.
void write_files(const fs::path& folder, const ReportData& data, WrittenReport& written,
                 const std::optional<InputWords>& input = {}) {
  const Steps steps = steps_for(data);
  const Document document = document_for(data, steps);
  std::vector<Attachment> attachments{{data.plain_kernel_file() + ".txt", data.kernel},
                                      {"repro.zip", as_zip(steps.files)}};
  if (data.law) attachments.push_back({"growth.png", plot_of(*data.law)});
  FileSet files{{"report/forum.txt", as_plain_text(document)},
                {"report/email.eml", as_email(document, attachments)},
                {"report/report.md", as_markdown(document)}};
  for (const auto& [name, bytes] : attachments) files["report/" + name] = bytes;
  if (input) refuse_leaks(files, *input);
  append(written.warnings, replace_own_files(folder, "report", files));
  for (const fs::path& file : fs::directory_iterator(written.folder)) {
    if (!files.contains("report" / file.filename()))
      written.warnings.push_back(
          fmt::format("{} was not written by clshrink, and is not part of the report.", file.string()));
  }
  written.title = document.title;
  written.kernel_attachment = attachments.front().name;
  written.tracker = tracker_for(data.facts);
}

ReportData data_of(const LibraryClash& clash, const ReportSettings& settings, WrittenReport& written) {
  const bool has_users_code = clash.build.source != passes::opencl().empty_kernel;
  if (settings.anonymise) {
    throw BadInput(fmt::format(
        "a report about a library has to name the library, so it cannot be anonymous. Leave --anonymise out; the "
        "report then holds {}.",
        has_users_code ? "your whole kernel, which the failure needs" : "the libraries' paths, and none of your code"));
  }
  if (has_users_code) written.warnings.emplace_back("The failure needs your kernel, so the report holds all of it.");
  return {.kernel = clash.build.source,
          .options = clash.build.options,
          .target = clash.target,
          .verdict = clash.verdict,
          .facts = clash.facts,
          .limits = clash.build.limits,
          .libraries = clash.libraries};
}

}  // namespace

WrittenReport write_report(const fs::path& result_folder, const ReportSettings& settings, ParserClient& passes,
                           const std::stop_token& stop) {
  WrittenReport written{result_folder / "report"};
  if (!fs::exists(result_folder / result_file::summary) && is_captured_build(result_folder)) {
    write_files(result_folder, data_of(confirm_library_clash(result_folder, stop), settings, written), written);
    return written;
  }
  const SavedResult reduced = read_saved_result(result_folder, stop);
  ReportData data = data_of(reduced, stop);
  data.diagnosis = diagnosis_of(reduced, settings, passes, stop, written);
  std::optional<InputWords> input;
  if (settings.anonymise) {
    // Remove the old report first. If anonymising fails, the user must not find a plain report and take it for
    // anonymous.
    append(written.warnings, replace_own_files(result_folder, "report", {}, {}, report_files));
    Anonymous anonymous = anonymise(data, reduced, settings.jobs, passes, stop);
    write_json(result_folder / name_map_file, {{"names", anonymous.names}}, 1);
    data = std::move(anonymous.data);
    input = std::move(anonymous.input);
    written.kept = std::move(anonymous.kept);
    append(written.warnings, anonymous.warnings);
  } else {
    add_intermediate(data, stop);
    if (fs::exists(result_folder / name_map_file))
      written.warnings.emplace_back(
          "An earlier report was anonymous, and this one is not. Add --anonymise to keep it so.");
  }
  warn_of_contents(data, reduced.result, written.warnings);
  write_files(result_folder, data, written, input);
  return written;
}

}  // namespace clshrink
