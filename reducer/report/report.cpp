#include "reducer/report/report.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <nlohmann/json.hpp>

#include "oracle/errors.h"
#include "reducer/explain/reduced.h"
#include "reducer/files.h"
#include "reducer/report/anonymise.h"
#include "reducer/report/scrubber.h"
#include "reducer/report/wording.h"

namespace clshrink {
namespace {

namespace fs = std::filesystem;

using Warnings = std::vector<std::string>;

std::vector<Topic> diagnosis_of(const Reduced& reduced, const ReportSettings& settings, Warnings& warnings) {
  const std::optional<Explanation> explanation = read_explanation(reduced.folder);
  if (!explanation) return {};
  if (explanation->kernel != reduced.kernel) {
    warnings.emplace_back("The diagnosis is of an earlier kernel, and is left out. Run `clshrink explain` again.");
    return {};
  }
  if (!explanation->own_faults.empty())
    warnings.push_back("The compiler may not be at fault. " + explanation->own_faults.front().what);
  return topics_of(*explanation, settings.anonymise ? Reader::vendor_of_secret_code : Reader::vendor);
}

std::string text_of_script(const Reduced& reduced) {
  const auto* script = std::get_if<oracle::Script>(&reduced.result.job.target.compiler);
  if (script == nullptr) return "";
  // Not every folder of this format has a copy.
  const fs::path copy = reduced.folder / result_file::script;
  const fs::path file = fs::exists(copy) ? copy : script->file;
  const std::string text = fs::is_regular_file(file) ? read_file(file) : "";
  return text.find('\0') == std::string::npos ? text : "";
}

Case case_of(const Reduced& reduced) {
  const Result& result = reduced.result;
  Case failure{.kernel = reduced.kernel,
               .options = result.needed_options,
               .target = result.job.target,
               .command = offline_command(result.job.target, result.needed_options),
               .script = text_of_script(reduced),
               .verdict = result.verdict,
               .facts = result.facts,
               .limits = result.limits(),
               .empty_cost = result.empty_cost,
               .rate = reduced.rate()};
  // As in --worker 'env OCL_ICD_VENDORS=other clshrink-worker'.
  static const RE2 assignment("([A-Z_][A-Za-z0-9_]*)=(.*)");
  std::string name, value;
  for (std::size_t at = 1; at < failure.target.worker.size(); ++at) {
    const bool is_option = failure.target.worker[at - 1] == "-o";
    if (!is_option && RE2::FullMatch(failure.target.worker[at], assignment, &name, &value))
      failure.target.environment.try_emplace(name, value);
  }
  return failure;
}

void warn_of_contents(const Case& failure, const Result& result, Warnings& warnings) {
  constexpr std::size_t many_tokens = 1000;
  if (4 * result.after.tokens > result.before.tokens || result.after.tokens > many_tokens) {
    warnings.push_back(fmt::format(
        "The reduced kernel still holds much of your code: {} of its {} tokens. Read it before you send it.",
        result.after.tokens, result.before.tokens));
  }
  if (result.status != Result::Status::finished)
    warnings.emplace_back("The reduction has not finished. Its command goes on to a smaller kernel.");
  if (std::holds_alternative<oracle::Script>(failure.target.compiler)) {
    warnings.emplace_back(
        failure.script.empty()
            ? "Your test script is not in the report. Add the compiler's command and version to the steps."
            : "Your test script is in repro.zip. Check that it runs on another machine, and add the compiler's "
              "version.");
  }
  oracle::Words words = failure.command;
  for (const auto& [name, value] : failure.target.environment) words.push_back(value);
  for (const std::string& word : words) {
    if (const std::string path = private_path_in(word); !path.empty() && !word.starts_with("-I"))
      warnings.push_back(fmt::format("The steps name {}, which the vendor may not have.", path));
  }
}

void remove_folder(const fs::path& folder) {
  std::error_code error;
  fs::remove_all(folder, error);
  if (error) throw oracle::BadInput(fmt::format("cannot remove the earlier {}: {}.", folder.string(), error.message()));
}

void write_files(const fs::path& folder, const Case& failure, const Steps& steps, const Document& document) {
  write_file(folder / "kernel.cl.txt", failure.kernel);
  write_zip(folder / "repro.zip", steps.files);
  write_file(folder / "forum.txt", as_plain_text(document));
  write_file(folder / "email.eml",
             as_email(document, {{"kernel.cl.txt", failure.kernel}, {"repro.zip", read_file(folder / "repro.zip")}}));
  write_file(folder / "report.md", as_markdown(document));
}

}  // namespace

WrittenReport write_report(const fs::path& result_folder, const ReportSettings& settings, PassesProcess& passes,
                           const std::stop_token& stop) {
  const Reduced reduced = read_reduced(result_folder);
  WrittenReport written{result_folder / "report"};
  Case failure = case_of(reduced);
  failure.diagnosis = diagnosis_of(reduced, settings, written.warnings);
  // First, so that a plain report is never taken for an anonymous one that could not be made.
  remove_folder(written.folder);
  if (settings.anonymise) {
    Anonymous anonymous = anonymise(failure, reduced, passes, stop);
    write_json(result_folder / name_map_file, {{"names", anonymous.names}}, 1);
    failure = std::move(anonymous.failure);
    written.kept = std::move(anonymous.kept);
    written.warnings.insert(written.warnings.end(), anonymous.warnings.begin(), anonymous.warnings.end());
  }
  warn_of_contents(failure, reduced.result, written.warnings);

  const Steps steps = steps_for(failure);
  const Document document = document_for(failure, steps);
  write_files(written.folder, failure, steps, document);
  written.title = document.title;
  written.tracker = tracker_for(failure.facts);
  return written;
}

}  // namespace clshrink
