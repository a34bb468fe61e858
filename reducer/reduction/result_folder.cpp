#include "reducer/reduction/result_folder.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "oracle/capture/protocol.h"
#include "oracle/errors.h"
#include "reducer/reduction/passes_process.h"

namespace clshrink {
namespace {

namespace fs = std::filesystem;

constexpr const char* lock_file = ".clshrink-lock";

std::map<std::string, std::string> driver_variables() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const std::string_view name = setting.substr(0, setting.find('='));
    if (name != setting && oracle::capture::is_driver_variable(name))
      variables.emplace(name, setting.substr(name.size() + 1));
  }
  return variables;
}

}  // namespace

Extent extent_of(const passes::Kernel& kernel, const std::string& text) {
  return {static_cast<std::size_t>(std::ranges::count(text, '\n')), size_of(kernel).tokens, text.size()};
}

ResultFolder::ResultFolder(fs::path path, const Job& job) : path_(std::move(path)), was_there_(fs::exists(path_)) {
  lock_ = hold_folder(path_, "a result folder", lock_file, result_file::journal);
  is_resumed_ = fs::exists(path_ / result_file::summary);
  if (is_resumed_) {
    result_ = read_result(path_);
    refuse_another_job(job);
  } else {
    result_.job = job;
    result_.job.kernel = fs::absolute(job.kernel).lexically_normal();
  }
}

void ResultFolder::refuse_another_job(const Job& job) const {
  const auto refuse = [&](const std::string& difference) {
    throw oracle::BadInput(fmt::format("{} holds another reduction: {}. Name a new folder with -o, or remove that one.",
                                       path_.string(), difference));
  };
  const Job& stored = result_.job;
  // A file that has gone is no obstacle, since the folder has a copy.
  if (!fs::exists(job.kernel) && fs::absolute(job.kernel).lexically_normal() != stored.kernel)
    refuse("of " + stored.kernel.string());
  for (std::size_t file = 0; file < result_.files.size(); ++file) {
    const fs::path now = file == 0 ? job.kernel : fs::path(result_.files[file]);
    if (fs::is_regular_file(now) && read_file(now) != read_file(path_ / input_copy(result_, file))) {
      refuse(fmt::format("{} is not the text that it began with", now.string()));
    }
  }
  if (job.target != stored.target) refuse("it has another target, or other settings for it");
  if (build_options(job.options) != build_options(stored.options)) refuse("it has other build options");
  if (job.max_memory != stored.max_memory || job.timeout != stored.timeout) refuse("it has other limits");
}

void ResultFolder::begin(const Input& input, const oracle::Limits& default_limits) {
  result_.default_limits = default_limits;
  if (result_.job.target.worker.empty()) result_.environment = driver_variables();
  result_.predefined = input.predefined;
  result_.probes = input.probes;
  for (const passes::SourceFile& file : input.source.files) {
    result_.files.push_back(file.path);
    write_file(path_ / input_copy(result_, result_.files.size() - 1), read_file(file.path));
  }
  write_file(path_ / result_file::whole_input, input.source.text);
  if (const auto* script = std::get_if<oracle::Script>(&result_.job.target.compiler);
      script != nullptr && fs::is_regular_file(script->file))
    write_file(path_ / result_file::script, read_file(script->file));
  write();
}

Input ResultFolder::stored_input(PassesProcess& passes) const {
  Input input{{.text = read_file(path_ / result_file::whole_input)}, result_.predefined, result_.probes};
  for (std::size_t file = 0; file < result_.files.size(); ++file) {
    const auto copy = passes.ask(passes::Decode{fs::absolute(path_ / input_copy(result_, file))});
    input.source.files.push_back({result_.files[file], copy.value_or("")});
  }
  return input;
}

void ResultFolder::save(const passes::Kernel& kernel, const std::string& text, const oracle::Verdict& verdict) {
  const Extent extent = extent_of(kernel, text);
  if (result_.after.tokens != 0 && extent.tokens > result_.after.tokens) return;
  write_file(path_ / result_file::kernel, text);
  write_origins(path_, kernel);
  write_file(path_ / result_file::log, verdict.log);
  result_.verdict = verdict;
  result_.after = extent;
  result_.needed_options = build_options(result_.job.options);
  write();
}

void ResultFolder::keep_other_failure(const std::string& text, const oracle::Verdict& verdict) {
  constexpr std::size_t most_kept = 50;
  auto& others = result_.other_failures;
  auto other = std::ranges::find(others, verdict.signature, &OtherFailure::signature);
  if (other == others.end() ? others.size() == most_kept : other->bytes <= text.size()) return;
  if (other == others.end()) {
    other = others.insert(other, {std::string(to_string(verdict.outcome)), verdict.signature,
                                  fmt::format("other/{}.cl", others.size() + 1)});
  }
  other->bytes = text.size();
  write_file(path_ / other->kernel, text);
}

void ResultFolder::discard_if_empty() {
  if (fs::exists(path_ / result_file::kernel)) return;
  std::error_code ignored;
  for (const char* name : {result_file::summary, result_file::journal, "input", "other", lock_file})
    fs::remove_all(path_ / name, ignored);
  if (!was_there_) fs::remove(path_, ignored);
}

}  // namespace clshrink
