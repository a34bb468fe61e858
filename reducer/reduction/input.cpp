#include "reducer/reduction/input.h"

#include <fmt/format.h>

#include <algorithm>

#include "oracle/errors.h"
#include "reducer/reduction/passes_process.h"

namespace clshrink {
namespace {

namespace fs = std::filesystem;

// An offline compiler's own command line may hold -I, -D and -cl-std too.
oracle::Words preprocessor_options(const Job& job) {
  oracle::Words options;
  if (const auto* command = std::get_if<oracle::Command>(&job.target.compiler)) options = command->words;
  // The command will include these again by itself.
  std::erase_if(options, [](const std::string& word) { return word.starts_with("-include"); });
  options.insert(options.end(), job.options.begin(), job.options.end());
  return options;
}

passes::Source read_source(const Job& job, const passes::Predefined& predefined, PassesProcess& passes,
                           const std::stop_token& stop) {
  if (fs::is_directory(job.kernel)) {
    throw oracle::BadInput(
        fmt::format("{} is a folder. Give one kernel, or use `clshrink batch` for many.", job.kernel.string()));
  }
  auto source = passes.ask(passes::Read{fs::absolute(job.kernel).lexically_normal(), predefined}, stop);
  if (!source) {
    throw oracle::BadInput(
        fmt::format("Clang's preprocessor cannot read {} and its headers. Preprocess it yourself, and reduce that.",
                    job.kernel.string()));
  }
  if (!source->refusal.empty()) throw oracle::BadInput(source->refusal);
  return std::move(*source);
}

}  // namespace

oracle::Words build_options(const oracle::Words& options) {
  oracle::Words kept;
  for (std::size_t at = 0; at < options.size(); ++at) {
    if (options[at] == "-I" || options[at] == "-include") {
      ++at;
    } else if (options[at] == "-D" && at + 1 < options.size()) {
      kept.push_back("-D" + options[++at]);
    } else if (!options[at].starts_with("-I")) {
      kept.push_back(options[at]);
    }
  }
  return kept;
}

Input read_input(const Job& job, Reading reading, PassesProcess& passes, oracle::Oracle& oracle,
                 const std::stop_token& stop) {
  constexpr int most_probes = 3;  // the answer can bring in a header that tests further names
  Input input{.predefined = {.options = preprocessor_options(job)}};
  input.source = read_source(job, input.predefined, passes, stop);
  while (input.probes < most_probes && (reading == Reading::to_expand || input.source.has_includes)) {
    std::vector<std::string> names;
    std::ranges::set_difference(input.source.target_macros, input.predefined.asked, std::back_inserter(names));
    if (names.empty()) break;
    auto defined = oracle.predefined_macros(names, build_options(job.options), stop);
    if (!std::holds_alternative<oracle::Script>(job.target.compiler)) ++input.probes;
    if (!defined) break;
    input.predefined.asked.insert(names.begin(), names.end());
    input.predefined.defined.merge(*defined);
    if (input.source.has_includes) input.source = read_source(job, input.predefined, passes, stop);
  }
  return input;
}

void refuse_missing_header(const Input& input, const oracle::Verdict& verdict) {
  for (const std::string& header : input.source.missing_headers) {
    if (verdict.outcome != oracle::Outcome::source_error || verdict.log.find(header) == std::string::npos) continue;
    std::string advice = "Name its folder with --options=-IFOLDER.";
    for (const std::string& option : input.predefined.options) {
      std::error_code ignored;
      if (option.starts_with("-I") && option.size() > 2 && !fs::is_directory(option.substr(2), ignored))
        advice = fmt::format("{} names no folder from here. Correct it in --options.", option);
    }
    throw oracle::BadInput(fmt::format("cannot find the header \"{}\" that {} needs. {}", header,
                                       input.source.files.front().path, advice));
  }
}

oracle::Verdict check(const Job& job, PassesProcess& passes, oracle::Oracle& oracle, const std::stop_token& stop) {
  const Input input = read_input(job, Reading::to_build, passes, oracle, stop);
  oracle::Verdict verdict =
      oracle.build({input.source.text, build_options(job.options), job.limits(oracle.default_limits(stop))}, stop);
  refuse_missing_header(input, verdict);
  return verdict;
}

}  // namespace clshrink
