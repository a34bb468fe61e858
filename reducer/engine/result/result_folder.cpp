#include "reducer/engine/result/result_folder.h"

#include <fmt/format.h>

#include <algorithm>

#include "oracle/base/errors.h"
#include "oracle/json.h"
#include "reducer/engine/blow_up/measure/likeness.h"
#include "reducer/engine/input/launch_file.h"
#include "reducer/engine/input/parser_client.h"
#include "reducer/support/storage/file_set.h"

namespace clshrink {
namespace {

namespace fs = std::filesystem;

constexpr const char* lock_file = ".clshrink-lock";

// The target without the fields that only locate things: a launch is compared by its contents, and a device by its
// name.
nlohmann::json identity_of(oracle::Target target) {
  if (target.check) target.check->launch_file.clear();
  nlohmann::json json = target;
  json.erase("device_like");
  json.erase("extension");
  json.erase("follows_stages");
  return json;
}

bool holds_the_launch_of(oracle::ResultCheck given, const fs::path& folder, Result stored) {
  if (is_launch_edited(folder, result_file::launch, stored)) return false;
  if (!fs::exists(given.launch_file)) return true;
  load_stored_launch(folder, result_file::launch, stored, {});
  load_launch(given, given.launch_file, read_file(folder / result_file::whole_input), stored.predefined.options, {});
  return is_same_launch(*given.launch, *stored.spec.target.check->launch);
}

}  // namespace

Extent extent_of(const passes::Kernel& kernel, const std::string& text) {
  return {static_cast<std::size_t>(std::ranges::count(text, '\n')), size_of(kernel).tokens, text.size()};
}

ResultFolder::ResultFolder(fs::path path, const BuildSpec& spec, Note note)
    : path_(std::move(path)), was_there_(fs::exists(path_)), note_(std::move(note)) {
  lock_ = hold_folder(path_, "a result folder", lock_file, is_result_folder(path_));
  finish_writes(path_);
  const bool is_own_copy = is_result_folder(path_) &&
                           is_within(fs::weakly_canonical(fs::absolute(spec.kernel)), fs::canonical(path_) / "input");
  if (!is_own_copy) refuse_input_within(spec.kernel, path_);
  is_resumed_ = fs::exists(path_ / result_file::summary);
  if (!is_resumed_) {
    result_.spec = spec;
    result_.spec.kernel = absolute_path(spec.kernel);
    return;
  }
  result_ = read_result(path_);
  refuse_damaged_input(path_, result_);
  refuse_another_spec(spec);
  is_trusted_ = result_.has_kernel() && has_saved_kernel(path_, result_);
  if (is_trusted_) {
    saved_text_ = read_file(path_ / result_.kernel_file());
  } else {
    result_.status = Result::Status::running;  // the journal brings the kernel back
  }
}

void ResultFolder::refuse_another_spec(const BuildSpec& spec) const {
  const auto refuse = [&](const std::string& difference) {
    throw BadInput(fmt::format("{} holds another reduction: {}. Name a new folder with -o, or remove that one.",
                               path_.string(), difference));
  };
  const BuildSpec& stored = result_.spec;
  // A file that has gone is no obstacle, since the folder has a copy.
  if (!fs::exists(spec.kernel) && absolute_path(spec.kernel) != stored.kernel) refuse("of " + stored.kernel.string());
  for (std::size_t file = 0; file < result_.files.size(); ++file) {
    const fs::path now = file == 0 ? spec.kernel : fs::path(result_.files[file]);
    if (fs::is_regular_file(now) && read_file(now) != read_file(path_ / input_copy(result_, file))) {
      refuse(fmt::format("{} has changed since that reduction began", now.string()));
    }
  }
  if (identity_of(spec.target) != identity_of(stored.target)) refuse("it has another target, or other settings for it");
  if (without_headers(spec.options) != without_headers(stored.options)) refuse("it has other build options");
  // Another -I, or a new file in a folder that is searched earlier, brings in other text under the same #include.
  if (fs::is_regular_file(spec.kernel) && !result_.files.empty()) {
    std::set<Digest> known;
    for (std::size_t file = 0; file < result_.files.size(); ++file)
      known.insert(digest_of(read_file(path_ / input_copy(result_, file))));
    for (const std::string& header : headers_of(spec, result_.predefined))
      if (!known.contains(digest_of(read_file(header))))
        refuse(fmt::format("the kernel now includes {}, which that reduction has not seen", header));
  }
  if (!(spec.blow_up && stored.blow_up) && (spec.max_memory != stored.max_memory || spec.timeout != stored.timeout))
    refuse("it has other limits");
  if (spec.target.check && !holds_the_launch_of(*spec.target.check, path_, result_))
    refuse(fmt::format("the launch in its {} is not the launch that you give now", result_file::launch));
}

void ResultFolder::load_launch(const std::stop_token& stop) {
  is_resumed_ ? load_stored_launch(path_, result_file::launch, result_, stop)
              : clshrink::load_launch(result_.spec, stop);
}

void ResultFolder::begin(const Input& input, const Limits& default_limits) {
  result_.default_limits = default_limits;
  if (result_.spec.target.worker.empty()) result_.environment = only_driver_variables(own_environment());
  result_.preprocessor_options = input.preprocessor_options;
  result_.predefined = input.predefined;
  result_.probes = input.probes;
  FileSet files{{result_file::whole_input, input.source.text}};
  for (const passes::SourceFile& file : input.source.files) {
    result_.files.push_back(file.path);
    files[input_copy(result_, result_.files.size() - 1)] = read_file(file.path);
  }
  for (const auto& [name, bytes] : files) result_.input_digests[name] = digest_of(bytes);
  if (const fs::path script = result_.spec.target.compiler->script(); fs::is_regular_file(script))
    files[result_file::script] = read_file(script);
  if (const auto& check = result_.spec.target.check) {
    FileSet launch = launch_files(*check->launch, result_file::launch);
    result_.launch_digests[result_file::launch] = digest_of_launch(launch);
    files.merge(launch);
  }
  files[result_file::summary] = summary_text(result_);
  files[result_file::journal];
  for (const auto& [name, bytes] : files)
    if (fs::exists(path_ / name)) note_(move_aside(path_, name));
  write_together(path_, "result", files);
}

Input ResultFolder::stored_input(ParserClient& passes) const {
  Input input{{.text = read_file(path_ / result_file::whole_input)},
              result_.preprocessor_options,
              result_.predefined,
              result_.probes};
  for (std::size_t file = 0; file < result_.files.size(); ++file)
    input.source.files.push_back(
        {result_.files[file], passes.ask_or_empty(passes::Decode{fs::absolute(path_ / input_copy(result_, file))})});
  return input;
}

void ResultFolder::save(const passes::Kernel& kernel, const std::string& text, const oracle::Verdict& verdict,
                        std::optional<GrowthLaw> law, std::optional<std::size_t> tokens) {
  Extent extent = extent_of(kernel, text);
  extent.tokens = tokens.value_or(extent.tokens);
  if (is_trusted_ && extent.tokens > result_.after.tokens) return;
  result_.verdict = verdict;
  result_.small_launch_verdict.reset();
  result_.after = extent;
  result_.law = std::move(law);
  result_.likeness = verdict.footprint.empty() ? std::nullopt : std::optional(likeness(verdict.footprint, verdict));
  result_.needed_options = without_headers(result_.spec.options);
  result_.needed_command.clear();
  result_.builds_if.clear();
  FileSet files{{result_file::origins, origins_text(kernel)},
                {result_file::log, verdict.log},
                {result_file::summary, summary_text(result_)}};
  for (const std::string& name : kernel_files()) {
    if (fs::exists(path_ / name) && read_file(path_ / name) != saved_text_) note_(move_aside(path_, name));
    files[name] = text;
  }
  write_together(path_, "result", files);
  saved_text_ = text;
  is_trusted_ = true;
}

void ResultFolder::save_command(Argv command, const std::string& log) {
  result_.needed_command = std::move(command);
  result_.verdict.log = log;
  write_together(path_, "result", {{result_file::log, log}, {result_file::summary, summary_text(result_)}});
}

void ResultFolder::save_launch(const oracle::LaunchData& smallest, const oracle::Verdict& verdict) {
  std::ranges::for_each(replace_own_files(path_, "launch", launch_files(smallest, result_file::small_launch)), note_);
  result_.launch_digests[result_file::small_launch] = digest_of_launch(path_ / result_file::small_launch);
  result_.small_launch_verdict = verdict;
}

// A compiler may take the language from the extension.
std::vector<std::string> ResultFolder::kernel_files() const {
  const std::string twin = fs::path(result_.kernel_file()).replace_extension(result_.spec.target.extension);
  if (twin == result_.kernel_file()) return {twin};
  return {result_.kernel_file(), twin};
}

void ResultFolder::keep_other_failure(const std::string& text, const oracle::Verdict& verdict) {
  constexpr std::size_t max_kept = 50;
  auto& others = result_.other_failures;
  auto other = std::ranges::find(others, to_string(verdict.signature), &OtherFailure::signature);
  if (other == others.end() ? others.size() == max_kept : other->bytes <= text.size()) return;
  if (other == others.end()) {
    other = others.insert(other,
                          {std::string(to_string(verdict.outcome)), to_string(verdict.signature),
                           fmt::format("other/{}{}", others.size() + 1, language_of(result_.spec.target).extension())});
  }
  other->bytes = text.size();
  write_file(path_ / other->kernel, text);
}

void ResultFolder::discard_if_empty() {
  if (result_.has_kernel() || is_kept_) return;
  std::error_code ignored;  // a folder that holds anything else stays
  if (!result_.files.empty()) {
    for (std::size_t file = 0; file < result_.files.size(); ++file) {
      fs::remove(path_ / input_copy(result_, file), ignored);
      fs::remove(path_ / input_copy(result_, file).parent_path(), ignored);
    }
    if (const auto& check = result_.spec.target.check; check && check->launch)
      for (const auto& [name, bytes] : launch_files(*check->launch, result_file::launch))
        fs::remove(path_ / name, ignored);
    for (const char* name : {result_file::whole_input, result_file::script, result_file::launch, "input",
                             result_file::journal, result_file::summary})
      fs::remove(path_ / name, ignored);
  }
  fs::remove(path_ / lock_file, ignored);
  if (!was_there_) fs::remove(path_, ignored);
}

}  // namespace clshrink
