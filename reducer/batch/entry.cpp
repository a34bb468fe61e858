#include "reducer/batch/entry.h"

#include <nlohmann/json.hpp>

#include "oracle/json.h"
#include "reducer/storage/files.h"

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

// Without what older releases did not store, so that their batches resume.
Digest digest_of_way(const Job& job) {
  json stored = job_to_json(job);
  stored.erase("options_string");
  stored["target"].erase("device_like");
  stored["target"].erase("extension");
  return digest_of(to_text(stored));
}

}  // namespace

Way::Way(Job whole) : job(without_kernel(std::move(whole))), target(describe(job.target)), digest(digest_of_way(job)) {}

Job Entry::job() const {
  Job job = way->job;
  job.kernel = kernel;
  auto* script = std::get_if<oracle::Script>(&job.target.compiler);
  if (script != nullptr && script->kernel_name.empty()) script->kernel_name = job.kernel.filename();
  return job;
}

json job_to_json(const Job& job) {
  json to{{"kernel", job.kernel.string()}, {"target", job.target}};
  oracle::put_options(to, "options", job.options);
  if (job.max_memory) to["max_memory_bytes"] = job.max_memory->count;
  if (job.timeout) to["timeout_seconds"] = job.timeout->count();
  return to;
}

Job job_from_json(const json& from) {
  Job job{from.at("kernel").get<std::string>(), oracle::options_in(from, "options"), from.at("target")};
  if (from.contains("max_memory_bytes")) job.max_memory = oracle::Bytes{from["max_memory_bytes"]};
  if (from.contains("timeout_seconds")) job.timeout = oracle::Seconds(from["timeout_seconds"].get<double>());
  return job;
}

Job overlay(Job job, const Job& changes, bool changes_compiler) {
  job.options = job.options + changes.options;
  for (const std::string& name : changes.target.added_variables) {
    job.target.environment[name] = changes.target.environment.at(name);
    job.target.added_variables.insert(name);
  }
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

oracle::BuildOptions anchored(oracle::BuildOptions options, const fs::path& folder) {
  for (oracle::BuildOption& option : options) {
    if (!option.names_headers()) continue;
    oracle::Words words = option.words;
    words.back().replace(words.back().size() - option.value.size(), std::string::npos,
                         fs::absolute(folder / option.value));
    option = oracle::options_from(words).front();
  }
  return options;
}

}  // namespace clshrink::batch
