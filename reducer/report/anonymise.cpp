#include "reducer/report/anonymise.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <utility>

#include "oracle/base/errors.h"
#include "oracle/compilers/command.h"
#include "oracle/compilers/script.h"
#include "oracle/oclgrind.h"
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

// Changes the words of a command that the user wrote, if the target is one.
void edit_command(oracle::Target& target, const std::function<void(Argv&)>& edit) {
  Argv words = target.compiler->users_words();
  if (words.empty()) return;
  edit(words);
  target.compiler = oracle::Command(words, target.compiler->users_folder());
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
  edit_command(data.target, [&](Argv& words) {
    std::string flag, name;
    for (auto word = words.begin() + 1; word != words.end(); ++word)
      if (RE2::FullMatch(*word, argument, &flag, &name) && names.contains(name)) *word = flag + names.at(name);
  });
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
  Anonymiser(const ReportData& plain, const SavedResult& reduced, unsigned jobs, ParserClient& passes,
             const std::stop_token& stop)
      : plain_(plain), reduced_(reduced), jobs_(jobs), passes_(passes), stop_(stop), scrubber_(reduced.result) {}

  Anonymous run() {
    ReportData bare = plain_;
    std::string definitions = take_definitions(bare.options);
    edit_command(bare.target, [&](Argv& words) { definitions.insert(0, take_definitions(words)); });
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
        fmt::format("the reduced kernel does not fail on {} without its comments, its include paths and the -D options "
                    "in variables, so no report "
                    "was written. "
                    "See with `clshrink check` whether {} still fails here at all.",
                    to_string(plain_.target), (reduced_.folder / reduced_.result.kernel_file()).string()));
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
    Runner runner(candidate.target, jobs_);
    runner.keep_journal(reduced_.journal(candidate.target), "report", stop_);
    const auto is_same = [&](const oracle::Verdict& verdict) { return this->is_same(verdict, names); };
    const Trial trial = runner.repeat_control(reduced_.build_of(candidate.kernel, candidate.options),
                                              reduced_.builds_to_be_sure(), is_same, stop_);
    if (!trial.shown) return false;
    candidate.verdict = plain_.failure()->located(*trial.shown);
    result_ = {.data = std::move(candidate), .kept = disguise.shown(kept)};
    for (const auto& [name, stand_in] : names) result_.names[stand_in] = name;
    return true;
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
    Runner runner(data.target);
    const auto fails = [&](const oracle::LaunchData& launch) {
      oracle::Build build = reduced_.build_of(data.kernel, data.options);
      build.launch = std::make_shared<const oracle::LaunchData>(launch);
      const oracle::Verdict verdict = runner.build(build, stop_);
      if (!data.failure()->is_shown_by(verdict)) return false;
      data.verdict = verdict;
      data.target.check->launch = build.launch;
      return true;
    };
    constexpr int tries = 100;
    const oracle::LaunchData given = *data.target.check->launch;
    if (const auto reads = oracle::Oclgrind().bytes_read(reduced_.build_of(data.kernel, data.options), given, stop_))
      fails(without_unread_bytes(given, *reads));
    if (!data_held_by(data).empty()) smallest_launch(*data.target.check->launch, fails, tries);
    result_.kept.emplace_back("the sizes of the launch and of its buffers");
    if (const std::string held = data_held_by(data); !held.empty())
      result_.kept.push_back("data, of which the failure needs at least a part: " + held);
  }

  // The new command has no working folder, so that none of its words is expanded into an absolute path again.
  oracle::AnyCompiler anonymous_compiler(const oracle::Target& target) {
    static const RE2 compiler(
        R"((clang(\+\+)?|nvcc|hipcc|ocloc|ioc|clspv|spirv|llvm|opencl|sh$|bash$|env$)(-?\d+|-[a-z]+)*(\.exe)?)");
    if (target.is_script()) return oracle::Script("script");
    Argv words = target.compiler->users_words();
    if (words.empty()) return target.compiler;
    const std::filesystem::path program = words.front();
    const bool is_public =
        !program.has_parent_path() || is_system_path(program) || RE2::FullMatch(program.filename().string(), compiler);
    words.front() = is_public ? program.filename().string() : "./" + scrubber_.word(program);
    for (auto word = words.begin() + 1; word != words.end(); ++word) *word = scrubber_.word(*word);
    return oracle::Command(words);
  }

  Environment anonymous_environment(const Environment& given) {
    Environment environment;
    for (const auto& [name, value] : given) {
      if (!private_path_in(value).empty()) {
        result_.warnings.push_back(
            fmt::format("{} holds a path, and is left out. The failure may depend on it.", name));
      } else if (!value.empty()) {
        environment[name] = scrubber_.word(value);
        result_.kept.push_back(fmt::format("the variable {}={}", name, environment[name]));
      }
    }
    return environment;
  }

  oracle::Target anonymous_target(const oracle::Target& given) {
    oracle::Target target{.compiler = anonymous_compiler(given),
                          .environment = anonymous_environment(given.environment),
                          .launch = given.launch,
                          .extension = scrubber_.text(given.extension),
                          .kernel_name = "kernel" + language_of(given).extension()};
    if (given.link_options) {
      Argv& options = target.link_options.emplace();
      for (const std::string& option : *given.link_options) options.push_back(scrubber_.word(option));
    }
    if (given.check) target.check.emplace().launch = given.check->launch;
    return target;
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
    verdict.signature.other_frames.clear();
    verdict.profile = {};
    verdict.footprint = {};
    result_.kept.push_back("the failure's message: " + verdict.message);
    if (!verdict.stack.empty() || !verdict.signature.hot_spot.empty())
      result_.kept.emplace_back("the names of the libraries and functions in the compiler's stack");
  }

  // The writers of the report see only this. It is built field by field, so that a new field of ReportData or of a
  // target stays out of an anonymous report until it is added here.
  void scrub() {
    const ReportData given = std::move(result_.data);
    ReportData& data = result_.data = {.kernel = given.kernel,
                                       .target = anonymous_target(given.target),
                                       .verdict = given.verdict,
                                       .limits = given.limits,
                                       .empty_cost = given.empty_cost,
                                       .input_cost = given.input_cost,
                                       .was_input_stopped = given.was_input_stopped,
                                       .law = given.law,
                                       .likeness = given.likeness,
                                       .rate = given.rate};
    for (const BuildOption& option : given.options) {
      const std::string word = scrubber_.word(option.value);
      data.options.push_back(word == option.value ? option : options_from({word}).front());
    }
    if (!data.options.empty()) result_.kept.push_back("the options: " + to_string(data.options));
    if (!data.target.compiler->users_words().empty())
      result_.kept.push_back("the command: " + shell_quote(data.command()));
    scrub_verdict(data.verdict);
    for (const auto& [name, value] : given.facts) data.facts[name] = scrubber_.text(value);
    if (!data.target.compiler->traits().has_driver) data.facts["compiler"] = to_string(data.target);
    result_.kept.emplace_back("the names and versions of the device, the compiler and the system");
    for (const auto& [heading, lines] : given.diagnosis) {
      Topic& topic = data.diagnosis.emplace_back(Topic{heading});
      for (const std::string& line : lines) topic.lines.push_back(scrubber_.text(line));
    }
    for (const auto& [path, stand_in] : scrubber_.files()) {
      result_.names[stand_in] = path;
      result_.warnings.push_back(fmt::format(
          "The report's steps say {} in place of {}. If the build reads it, the vendor needs a copy.", stand_in, path));
    }
  }

  const ReportData& plain_;
  const SavedResult& reduced_;
  unsigned jobs_;
  ParserClient& passes_;
  std::stop_token stop_;
  Scrubber scrubber_;
  Anonymous result_;
};

}  // namespace

Anonymous anonymise(const ReportData& plain, const SavedResult& reduced, unsigned jobs, ParserClient& passes,
                    const std::stop_token& stop) {
  return Anonymiser(plain, reduced, jobs, passes, stop).run();
}

}  // namespace clshrink
