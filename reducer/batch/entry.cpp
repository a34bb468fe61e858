#include "reducer/batch/entry.h"

#include <nlohmann/json.hpp>

#include "oracle/json.h"
#include "reducer/files.h"

namespace clshrink::batch {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

// In full: two commands that differ in one flag are two targets.
std::string describe(const oracle::Target& target) {
  std::string text = to_string(target);
  if (const auto* command = std::get_if<oracle::Command>(&target.compiler)) text = oracle::shell_quote(command->words);
  if (const auto* script = std::get_if<oracle::Script>(&target.compiler)) text = script->file;
  return target.worker.empty() ? text : text + " through " + oracle::shell_quote(target.worker);
}

Job without_kernel(Job job) {
  auto* script = std::get_if<oracle::Script>(&job.target.compiler);
  if (script != nullptr && script->kernel_name == job.kernel.filename()) script->kernel_name.clear();
  job.kernel.clear();
  return job;
}

}  // namespace

Way::Way(Job whole)
    : job(without_kernel(std::move(whole))),
      target(describe(job.target)),
      digest(digest_of(to_text(job_to_json(job)))) {}

Job Entry::job() const {
  Job job = way->job;
  job.kernel = kernel;
  auto* script = std::get_if<oracle::Script>(&job.target.compiler);
  if (script != nullptr && script->kernel_name.empty()) script->kernel_name = job.kernel.filename();
  return job;
}

json job_to_json(const Job& job) {
  json to{{"kernel", job.kernel.string()}, {"options", job.options}, {"target", job.target}};
  if (job.max_memory) to["max_memory_bytes"] = job.max_memory->count;
  if (job.timeout) to["timeout_seconds"] = job.timeout->count();
  return to;
}

Job job_from_json(const json& from) {
  Job job{from.at("kernel").get<std::string>(), from.at("options"), from.at("target")};
  if (from.contains("max_memory_bytes")) job.max_memory = oracle::Bytes{from["max_memory_bytes"]};
  if (from.contains("timeout_seconds")) job.timeout = oracle::Seconds(from["timeout_seconds"].get<double>());
  return job;
}

Job overlay(Job job, const Job& changes, bool changes_compiler) {
  job.options.insert(job.options.end(), changes.options.begin(), changes.options.end());
  if (changes_compiler) job.target.compiler = changes.target.compiler;
  if (!std::holds_alternative<oracle::Device>(job.target.compiler)) {
    job.target.launch.reset();
    job.target.link_options.reset();
  }
  if (!changes.target.match.empty()) job.target.match = changes.target.match;
  if (!changes.target.worker.empty()) job.target.worker = changes.target.worker;
  if (changes.max_memory) job.max_memory = changes.max_memory;
  if (changes.timeout) job.timeout = changes.timeout;
  return job;
}

oracle::Words anchored(oracle::Words options, const fs::path& folder) {
  const auto absolute = [&](const std::string& path) { return fs::absolute(folder / path).string(); };
  for (std::size_t at = 0; at < options.size(); ++at) {
    if (options[at] == "-I" || options[at] == "-include") {
      if (++at < options.size()) options[at] = absolute(options[at]);
    } else if (options[at].starts_with("-I")) {
      options[at] = "-I" + absolute(options[at].substr(2));
    }
  }
  return options;
}

}  // namespace clshrink::batch
