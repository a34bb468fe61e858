#include "reducer/report/anonymise.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <utility>

#include "oracle/base/errors.h"
#include "reducer/failure/small_launch.h"
#include "reducer/input/parser_client.h"
#include "reducer/report/renamer.h"
#include "reducer/report/scrubber.h"
#include "reducer/search/ddmin.h"
#include "reducer/storage/files.h"

namespace clshrink {
namespace {

using Names = std::map<std::string, std::string>;

// For options within one word, as in `sh -c` or in a variable.
std::string without_definitions(std::string text) {
  static const RE2 definition(R"((?:^|\s)-[DUI]\s*(?:"[^"]*"|'[^']*'|[^\s"';|&])+)");
  RE2::GlobalReplace(&text, definition, "");
  return text;
}

// Removes -D, -U, -I and -include, and gives the definitions as directives.
std::string take_definitions(BuildOptions& options) {
  const std::string directives = macro_directives(options);
  options = without_headers(options);
  std::erase_if(options, [](const BuildOption& option) { return option.is_about_a_macro(); });
  return directives;
}

std::string take_definitions(Argv& words) {
  BuildOptions options = options_from(words);
  const std::string directives = take_definitions(options);
  words = words_of(options);
  for (std::string& word : words) word = without_definitions(word);
  return directives;
}

// A log can hold anything, so only its lines of known kinds stay.
std::string safe_log(const oracle::Verdict& verdict) {
  static const RE2 running_pass(R"((Running pass '[\w /()<>,:+-]*'))");
  std::string log = verdict.message + '\n', line;
  for (re2::StringPiece rest(verdict.log); RE2::FindAndConsume(&rest, running_pass, &line);) log += line + '\n';
  for (const std::string& frame : verdict.stack) log += "  " + frame + '\n';
  return log;
}

ReportData renamed(ReportData data, const Names& names) {
  if (auto& launch = data.target.launch) {
    const auto is_left = [&](const std::string& name) {
      return replace_words(data.kernel, {{name, ""}}) != data.kernel;
    };
    const auto new_name = [&](const std::string& name) {
      return names.contains(name) ? names.at(name) : is_left(name) ? name : "";
    };
    launch->kernel = new_name(launch->kernel);
    decltype(launch->argument_bytes) sizes;
    for (const auto& [name, bytes] : launch->argument_bytes) sizes[new_name(name)] = bytes;
    sizes.erase("");
    launch->argument_bytes = std::move(sizes);
  }
  if (auto& check = data.target.check) {
    oracle::LaunchData launch = *check->launch;
    launch.kernel = replace_words(launch.kernel, names);
    for (oracle::Argument& argument : launch.arguments) {
      argument.name = replace_words(argument.name, names);
      for (oracle::Field& field : argument.fields) field.name = replace_words(field.name, names);
    }
    check->launch = std::make_shared<const oracle::LaunchData>(std::move(launch));
  }
  // A command may name its kernel: "-entry blur", or "-entry=blur". A shorter word, like the cl of "-x cl", is no name.
  static const RE2 argument(R"((-[\w-]+=|)(\w{3,}))");
  if (auto* command = std::get_if<oracle::Command>(&data.target.compiler)) {
    std::string flag, name;
    for (auto word = command->words.begin() + 1; word != command->words.end(); ++word)
      if (RE2::FullMatch(*word, argument, &flag, &name) && names.contains(name)) *word = flag + names.at(name);
  }
  if (data.law) {
    data.law->knob = replace_words(data.law->knob, names);
    for (GrowthLaw::Row& row : data.law->rows) row.setting = replace_words(row.setting, names);
  }
  if (const std::string match = data.target.match; replace_words(match, names) != match)
    data.target.match = fmt::format("{}|{}", match, replace_words(match, names));
  return data;
}

class Anonymiser {
 public:
  Anonymiser(const ReportData& plain, const SavedResult& reduced, ParserClient& passes, const std::stop_token& stop)
      : plain_(plain), reduced_(reduced), passes_(passes), stop_(stop), scrubber_(reduced.result) {}

  Anonymous run() {
    ReportData bare = plain_;
    std::string definitions = take_definitions(bare.options);
    if (auto* command = std::get_if<oracle::Command>(&bare.target.compiler))
      definitions.insert(0, take_definitions(command->words));
    if (bare.target.link_options) take_definitions(*bare.target.link_options);
    for (auto& [name, value] : bare.target.environment) value = without_definitions(value);

    // A kernel needs its definitions only if the reduction could not expand its macros.
    ReportData defined = bare;
    defined.kernel.insert(0, definitions);
    const bool needs_definitions = !disguise(bare);
    if (!needs_definitions || (!definitions.empty() && disguise(defined))) {
      if (needs_definitions) result_.kept.emplace_back("your -D values, as #define lines in the kernel");
      if (result_.data.target.check) withhold_data();
      scrub();
      return result_;
    }
    throw UnusableTarget(
        fmt::format("the reduced kernel does not fail on {} once its comments and include paths are gone, so no report "
                    "was written. "
                    "See with `clshrink check` whether {} still fails here at all.",
                    to_string(plain_.target), (reduced_.folder / result_file::kernel).string()));
  }

 private:
  // A signature may hold the symbol that is blamed, and the pattern of --match.
  bool is_same(const oracle::Verdict& verdict, const Names& names) const {
    const oracle::Verdict& wanted = plain_.verdict;
    if (wanted.matched) return verdict.matched && verdict.outcome == wanted.outcome;
    oracle::Signature renamed = wanted.signature;
    renamed.message = replace_words(renamed.message, names);
    if (!wanted.signature.hot_spot.empty()) return plain_.failure()->is_shown_by(verdict);
    return wanted.signature.matches(verdict.signature) || renamed.matches(verdict.signature);
  }

  bool fails(ReportData candidate, const Renamer& disguise, const Renamer::Secrets& kept) {
    const Names names = disguise.new_names(kept);
    candidate.kernel = disguise.kernel(kept);
    candidate = renamed(std::move(candidate), names);
    oracle::Oracle oracle(candidate.target);
    for (int attempt = 0; attempt < reduced_.builds_to_be_sure(); ++attempt) {
      candidate.verdict = oracle.build(reduced_.build_of(candidate.kernel, candidate.options), stop_);
      if (!is_same(candidate.verdict, names)) continue;
      candidate.verdict = plain_.failure()->located(candidate.verdict);
      result_ = {.data = std::move(candidate), .kept = disguise.shown(kept)};
      for (const auto& [name, stand_in] : names) result_.names[stand_in] = name;
      return true;
    }
    return false;
  }

  // The last candidate that failed is the one with the fewest secrets, and is left in result_.
  bool disguise(const ReportData& step) {
    auto fragments = passes_.ask(passes::FindNames{step.kernel, reduced_.parse_options()}, stop_);
    if (!fragments) fragments = passes_.ask(passes::FindNames{step.kernel, reduced_.parse_options(), false}, stop_);
    if (!fragments) throw BadInput("Clang cannot read the reduced kernel, so it cannot be anonymised.");
    const Renamer disguise(std::move(*fragments), step.kernel + read_file(reduced_.folder / result_file::whole_input));
    if (fails(step, disguise, {})) return true;
    if (disguise.all().empty() || !fails(step, disguise, disguise.all())) return false;
    smallest_subset(disguise.all(),
                    [&](const Renamer::Secrets& kept) { return !kept.empty() && fails(step, disguise, kept); });
    return true;
  }

  void withhold_data() {
    ReportData& data = result_.data;
    oracle::Oracle oracle(data.target);
    const auto fails = [&](const oracle::LaunchData& launch) {
      oracle::Build build = reduced_.build_of(data.kernel, data.options);
      build.launch = std::make_shared<const oracle::LaunchData>(launch);
      const oracle::Verdict verdict = oracle.build(build, stop_);
      if (!data.failure()->is_shown_by(verdict)) return false;
      data.verdict = verdict;
      data.target.check->launch = build.launch;
      return true;
    };
    constexpr int tries = 100;
    if (!data_held_by(data).empty()) smallest_launch(*data.target.check->launch, fails, tries);
    result_.kept.emplace_back("the sizes of the launch and of its buffers");
    if (const std::string held = data_held_by(data); !held.empty())
      result_.kept.push_back("data, of which the failure needs at least a part: " + held);
  }

  void scrub_command(ReportData& data) {
    static const RE2 compiler(R"((clang|ocloc|ioc|clspv|spirv|llvm|opencl|sh$|bash$|env$)(-?\d+|-[a-z]+)*(\.exe)?)");
    data.command = offline_command(data.target, data.options);
    if (!std::holds_alternative<oracle::Command>(data.target.compiler)) return;
    std::string program = std::filesystem::path(data.command.front()).filename();
    for (std::size_t at = 1; at < data.command.size(); ++at) data.command[at] = scrubber_.word(data.command[at]);
    if (data.command.front() != program && !is_system_path(data.command.front()) && !RE2::FullMatch(program, compiler))
      program = "./" + scrubber_.word(data.command.front());
    data.command.front() = data.facts["compiler"] = program;
    result_.kept.push_back("the command: " + shell_quote(data.command));
  }

  void scrub_environment(Names& environment) {
    for (auto& [name, value] : std::exchange(environment, {})) {
      if (!private_path_in(value).empty()) {
        result_.warnings.push_back(
            fmt::format("{} holds a path, and is left out. The failure may depend on it.", name));
      } else if (!value.empty()) {
        environment[name] = scrubber_.word(value);
        result_.kept.push_back(fmt::format("the variable {}={}", name, environment[name]));
      }
    }
  }

  // The verdict is that of the disguised kernel, so it has none of the user's identifiers.
  void scrub_verdict(oracle::Verdict& verdict) {
    const auto scrub = [&](std::string& text) { text = scrubber_.text(without_definitions(text)); };
    scrub(verdict.message);
    scrub(verdict.signature.message);
    std::ranges::for_each(verdict.signature.frames, scrub);
    std::ranges::for_each(verdict.signature.hot_spot, scrub);
    std::ranges::for_each(verdict.stack, scrub);
    verdict.log = safe_log(verdict);
    result_.kept.push_back("the failure's message: " + verdict.message);
    if (!verdict.stack.empty() || !verdict.signature.hot_spot.empty())
      result_.kept.emplace_back("the names of the libraries and functions in the compiler's stack");
  }

  void scrub() {
    ReportData& data = result_.data;
    data.script.clear();
    if (auto* script = std::get_if<oracle::Script>(&data.target.compiler)) *script = {"script", "kernel.cl"};
    for (BuildOption& option : data.options) {
      if (const std::string word = scrubber_.word(option.value); word != option.value)
        option = options_from({word}).front();
    }
    if (!data.options.empty()) result_.kept.push_back("the options: " + to_string(data.options));
    if (data.target.link_options)
      for (std::string& option : *data.target.link_options) option = scrubber_.word(option);
    scrub_command(data);
    scrub_environment(data.target.environment);
    const auto scrub = [&](std::string& text) { text = scrubber_.text(text); };
    scrub_verdict(data.verdict);
    for (auto& [name, value] : data.facts) scrub(value);
    result_.kept.emplace_back("the names and versions of the device, the compiler and the system");
    for (Topic& topic : data.diagnosis) std::ranges::for_each(topic.lines, scrub);
    for (const auto& [path, stand_in] : scrubber_.files()) {
      result_.names[stand_in] = path;
      result_.warnings.push_back(
          fmt::format("The steps say {} for {}. If the build reads it, the vendor needs a copy.", stand_in, path));
    }
  }

  const ReportData& plain_;
  const SavedResult& reduced_;
  ParserClient& passes_;
  std::stop_token stop_;
  Scrubber scrubber_;
  Anonymous result_;
};

}  // namespace

Anonymous anonymise(const ReportData& plain, const SavedResult& reduced, ParserClient& passes,
                    const std::stop_token& stop) {
  return Anonymiser(plain, reduced, passes, stop).run();
}

}  // namespace clshrink
