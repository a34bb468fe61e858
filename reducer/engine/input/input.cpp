#include "reducer/engine/input/input.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "oracle/base/errors.h"
#include "oracle/worker/protocol/message.h"
#include "reducer/engine/builds/toolkit_command.h"
#include "reducer/engine/input/launch_file.h"
#include "reducer/engine/input/parser_client.h"
#include "reducer/support/storage/files.h"

namespace clshrink {
namespace {

namespace fs = std::filesystem;
using OptionKind = BuildOption::Kind;

// Those that a variable adds to the command, if it is one of that language's compiler.
BuildOptions options_added_by(const char* variable, const passes::Language& language, const oracle::Target& target) {
  if (&language != &language_of(target) || target.compiler->users_words().empty()) return {};
  if (const auto given = target.environment.find(variable); given != target.environment.end())
    return parse_options(given->second);
  const char* ours = target.worker.empty() ? std::getenv(variable) : nullptr;
  return parse_options(ours != nullptr ? ours : "");
}

// An offline compiler's own command line may hold -I, -D and -cl-std too.
BuildOptions preprocessor_options(const BuildSpec& spec) {
  BuildOptions options = parse_options(spec.target.extension == ".clcpp" ? "-cl-std=CLC++2021" : "") +
                         options_added_by("NVCC_PREPEND_FLAGS", passes::cuda(), spec.target) +
                         options_from(spec.target.compiler->words_for_parser()) +
                         options_added_by("NVCC_APPEND_FLAGS", passes::cuda(), spec.target) +
                         options_added_by("HIPCC_COMPILE_FLAGS_APPEND", passes::hip(), spec.target);
  options = plainly_spelled(options, spec.target);
  // The command will include these again by itself.
  std::erase_if(options, [](const BuildOption& option) { return option.kind == OptionKind::forced_header; });
  return options + spec.options;
}

passes::Source read_source(const BuildSpec& spec, const passes::Predefined& predefined, bool in_all_branches,
                           ParserClient& passes, const std::stop_token& stop) {
  if (fs::is_directory(spec.kernel)) {
    throw BadInput(
        fmt::format("{} is a folder. Give one kernel, or use `clshrink batch` for many.", spec.kernel.string()));
  }
  auto source = passes.ask(passes::Read{absolute_path(spec.kernel), predefined, in_all_branches}, stop);
  if (!source) {
    throw BadInput(
        fmt::format("Clang's preprocessor cannot read {} and its headers. Preprocess it yourself, and reduce that.",
                    spec.kernel.string()));
  }
  if (!source->refusal.empty()) throw BadInput(source->refusal);
  // As part of the text, an instance is seen by the passes, can be cut, and goes into the report.
  for (const std::string& name : spec.target.compiler->name_expressions()) {
    if (name.ends_with('>'))
      source->text += fmt::format("\ntemplate __global__ decltype({0}) {0};  {1}", name, name_expression_mark);
  }
  return std::move(*source);
}

}  // namespace

passes::Options parser_options(const BuildOptions& options, const oracle::Target& target) {
  passes::Options meaning{.definitions = macro_directives(options), .extension = target.extension};
  for (const auto& [kind, value, words, text] : options) {
    if (kind == OptionKind::other) meaning.flags.push_back(value);
    const bool is_system = words.front().starts_with("-isystem") || words.front().starts_with("-idirafter");
    if (kind == OptionKind::include_folder && !value.empty())
      (is_system ? meaning.system_folders : meaning.include_folders).push_back(value);
    if (kind == OptionKind::forced_header) meaning.forced_headers.push_back(value);
  }
  // They are searched last.
  std::ranges::copy(meaning.system_folders, std::back_inserter(meaning.include_folders));
  if (language_of(target).toolkit) meaning.command = read_toolkit_command(words_of(options));
  return meaning;
}

passes::Options with_macros(const passes::Predefined& predefined) {
  passes::Options options = predefined.options;
  // Clang can parse a toolkit's headers only under its own macros.
  if (passes::language_for(options.extension).toolkit) return options;
  for (const std::string& name : predefined.asked) options.definitions += fmt::format("#undef {}\n", name);
  for (const auto& [name, value] : predefined.defined)
    options.definitions += fmt::format("#define {} {}\n", name, value);
  return options;
}

Input read_input(const BuildSpec& spec, Reading reading, ParserClient& passes, Runner& runner,
                 const std::stop_token& stop) {
  constexpr int max_probes = 3;  // the answer can bring in a header that tests further names
  refuse_other_language(spec);
  Input input{.preprocessor_options = preprocessor_options(spec)};
  input.predefined.options = parser_options(input.preprocessor_options, spec.target);
  input.source = read_source(spec, input.predefined, false, passes, stop);
  while (input.probes < max_probes && (reading == Reading::to_expand || input.source.has_includes)) {
    std::vector<std::string> names;
    std::ranges::set_difference(input.source.target_macros, input.predefined.asked, std::back_inserter(names));
    if (names.empty()) break;
    auto defined = runner.predefined_macros(names, without_headers(spec.options), stop);
    if (!spec.target.is_script()) ++input.probes;
    if (!defined) break;
    input.predefined.asked.insert(names.begin(), names.end());
    input.predefined.defined.merge(*defined);
    if (input.source.has_includes) input.source = read_source(spec, input.predefined, false, passes, stop);
  }
  // A header stays until the target has said that its branch is dead. Each unit of a link has macros of its own.
  const bool is_settled = std::ranges::includes(input.predefined.asked, input.source.target_macros) &&
                          !input.source.tests_features &&
                          input.source.text.find(worker::unit_separator) == std::string::npos;
  if (input.source.has_includes && !is_settled) input.source = read_source(spec, input.predefined, true, passes, stop);
  return input;
}

std::vector<std::string> headers_of(const BuildSpec& spec, passes::Predefined known) {
  known.options = parser_options(preprocessor_options(spec), spec.target);
  const auto source = ParserClient().ask(passes::Read{absolute_path(spec.kernel), known});
  std::vector<std::string> headers;
  for (std::size_t file = 1; source && file < source->files.size(); ++file) headers.push_back(source->files[file].path);
  return headers;
}

void load_launch(oracle::ResultCheck& check, const fs::path& launch_file, const std::string& source,
                 const passes::Options& options, const std::stop_token& stop) {
  const auto kernels = ParserClient().ask_or_empty(passes::FindKernels{source, options}, stop);
  oracle::LaunchData launch = read_launch_file(launch_file, kernels);
  // Results that depend on the work-group size can be compared only if the reference and the device get the same size.
  const passes::KernelFunction& kernel = replayable_kernel(launch.kernel, kernels);
  if (launch.local_size.empty() && !kernel.required_local_size.empty()) {
    launch.local_size = kernel.required_local_size;
    launch.local_size.resize(launch.global_size.size());
  }
  if (kernel.uses_groups) launch.local_size = launch.definite_local_size();
  check.launch = std::make_shared<const oracle::LaunchData>(std::move(launch));
}

void load_launch(BuildSpec& spec, const std::stop_token& stop) {
  if (!spec.target.check) return;
  spec.target.check->source_name = spec.kernel.filename();
  ParserClient passes;
  const passes::Predefined predefined{parser_options(preprocessor_options(spec), spec.target)};
  load_launch(*spec.target.check, spec.target.check->launch_file,
              read_source(spec, predefined, false, passes, stop).text, predefined.options, stop);
}

std::string cause_of_source_error(const Input& input, const oracle::Verdict& verdict) {
  static const RE2 raw_string(R"((?m)^\s*R"\w*\()", RE2::Latin1);
  if (verdict.outcome == oracle::Outcome::inconclusive) return "inconclusive: " + verdict.message + '.';
  if (verdict.outcome != oracle::Outcome::source_error) return "";
  if (verdict.stage == "reference") return verdict.message + '.';
  for (const auto& [path, text] : input.source.files) {
    if (!passes::language_for(input.predefined.options.extension).is_cpp && RE2::PartialMatch(text, raw_string)) {
      return fmt::format(
          "{} is wrapped in a C++ raw string, R\"( ... )\", for its host program to include. Give a copy without the "
          "wrapper, or use `clshrink capture` to get the text that the program builds.",
          path);
    }
    if (text.ends_with('\x1a'))
      return fmt::format("{} ends in a Ctrl-Z character, as DOS editors write. Remove it.", path);
  }
  return "";
}

void refuse_missing_header(const Input& input, const oracle::Verdict& verdict) {
  for (const std::string& header : input.source.missing_headers) {
    if (verdict.outcome != oracle::Outcome::source_error || verdict.log.find(header) == std::string::npos) continue;
    std::string advice = "Name its folder with --options=-IFOLDER.";
    for (const std::string& folder : input.predefined.options.include_folders) {
      std::error_code ignored;
      if (!fs::is_directory(folder, ignored))
        advice =
            fmt::format("-I{} names no folder, starting from the working directory. Correct it in --options.", folder);
    }
    throw BadInput(fmt::format("cannot find the header \"{}\" that {} needs. {}", header,
                               input.source.files.front().path, advice));
  }
}

}  // namespace clshrink
