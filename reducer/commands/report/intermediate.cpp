// The kernel in the form in which a compiler's makers want it: SPIR-V, LLVM's IR or PTX.
#include <fmt/format.h>
#include <re2/re2.h>

#include "oracle/base/errors.h"
#include "oracle/base/text.h"
#include "oracle/compilers/command.h"
#include "oracle/compilers/command_options.h"
#include "reducer/commands/report/steps.h"
#include "reducer/engine/builds/limits.h"
#include "reducer/engine/builds/runner.h"

namespace clshrink {
namespace {

using oracle::Verdict;
using Role = oracle::CommandOption::Role;

// Runs the user's compiler up to some stage, and a tool of its own from there.
class Stages {
 public:
  Stages(ReportData& data, const std::stop_token& stop) : data_(data), stop_(stop) {
    oracle::CommandOptions options = oracle::read_command(data.target.compiler->users_words());
    std::erase_if(options,
                  [](const auto& option) { return option.role == Role::stage || option.role == Role::output; });
    command_ = oracle::words_of(options);
  }

  void add_ir() {
    Argv to_ir{"-w", "-S", "-emit-llvm", "-o", "-"};
    if (language_of(data_.target).toolkit) to_ir.insert(to_ir.begin(), "--cuda-device-only");
    Argv unoptimised = to_ir;
    unoptimised.insert(unoptimised.end(), {"-Xclang", "-disable-llvm-passes"});
    const Verdict front_end = attach("kernel.ll", unoptimised);
    if (data_.failure()->limit_crossed() || data_.verdict.matched) return;
    if (is_the_failure(front_end)) data_.failing_part = "front end";
    if (front_end.outcome != oracle::Outcome::builds) return;

    const Verdict optimiser = attach("kernel.ll", to_ir);
    const Argv gpus = oracle::architectures_in(data_.command());
    if (is_the_failure(optimiser)) {
      data_.failing_part = "optimiser";
      try_tool({tool_named("opt"), level(), "-disable-output"});
    } else if (optimiser.outcome == oracle::Outcome::builds && fails_without_host()) {
      data_.failing_part = "back end";
      Argv llc{tool_named("llc"), RE2::FullMatch(level(), "-O[sz]") ? "-O2" : level(), "-o", "kernel.s"};
      if (gpus.size() == 1) llc.push_back("-mcpu=" + gpus[0]);
      try_tool(llc);
    }
  }

  void add_ptx() {
    if (attach("kernel.ptx", {"-w", "-ptx", "-o", "/dev/stdout"}).outcome != oracle::Outcome::builds) return;
    std::string folder, flags;
    const std::string plan = build_with({"-cubin", "--dryrun"}).log;
    if (!RE2::PartialMatch(plan, "#\\$ _HERE_=(.*)", &folder) ||
        !RE2::PartialMatch(plan, R"re(#\$ ptxas ([^"\n]*)")re", &flags))
      return;
    Argv ptxas = split_words(flags);
    ptxas.insert(ptxas.begin(), folder + "/ptxas");
    try_tool(ptxas);
  }

 private:
  Argv command_with(const Argv& flags) const {
    Argv words = command_;
    words.insert(words.end(), flags.begin(), flags.end());
    return words;
  }

  Verdict build_on(const Argv& command, const std::string& source, const std::string& extension) const {
    oracle::Target target = data_.target;
    target.compiler = oracle::Command(command, target.compiler->users_folder());
    target.extension = extension;
    target.match.clear();
    return Runner(target).build({source, data_.options, front_end_limits}, stop_);
  }

  Verdict build_with(const Argv& flags) const {
    return build_on(command_with(flags), data_.kernel, data_.target.extension);
  }

  // What the compiler prints with these flags, if it builds.
  Verdict attach(const char* name, const Argv& flags) {
    const Verdict verdict = build_with(flags);
    if (verdict.outcome != oracle::Outcome::builds) return verdict;
    data_.intermediate.reset();
    // The middle of a long log is cut out.
    if (verdict.log.find("\n[...]\n") != std::string::npos) return verdict;
    data_.intermediate = {name, verdict.log};
    data_.intermediate_command = oracle::Command(command_with(flags), data_.target.compiler->users_folder())
                                     .command_for_vendor(data_.target, data_.options);
    return verdict;
  }

  // A tool has other frames around the crash than the compiler has, and runs no stages.
  bool is_the_failure(const Verdict& verdict) const {
    oracle::Signature signature = verdict.signature;
    signature.stage = data_.verdict.signature.stage;
    return verdict.outcome != oracle::Outcome::builds && signature.resembles(data_.verdict.signature);
  }

  // The host's side has a front end and an optimiser too.
  bool fails_without_host() const {
    return !language_of(data_.target).toolkit || is_the_failure(build_with({"--cuda-device-only", "-S"}));
  }

  // The one that goes with the compiler. Debian and Ubuntu put the version into its name.
  std::string tool_named(const std::string& name) const {
    std::string major;
    RE2::PartialMatch(oracle::versions_in(data_.facts), R"(clang version (\d+))", &major);
    for (const std::string& wanted : {fmt::format("{}-{}", name, major), name}) {
      const std::string log = build_with({"-print-prog-name=" + wanted}).log;
      if (const auto lines = lines_of(log); !lines.empty() && lines.back().starts_with('/'))
        return std::string(lines.back());
    }
    return name;
  }

  std::string level() const {
    std::string level = RE2::PartialMatch(to_string(data_.target), "hipcc") ? "-O3"
                        : language_of(data_.target).toolkit                 ? "-O0"
                                                                            : "-O2";
    for (const std::string& word : data_.command())
      if (RE2::FullMatch(word, "-O[0-3sz]")) level = word;
    return level;
  }

  // The report has the line only if it is seen to fail in the same way.
  void try_tool(Argv words) try {
    if (!data_.intermediate) return;
    const auto& [name, text] = *data_.intermediate;
    words.emplace_back("{}");
    if (!is_the_failure(build_on(words, text, std::filesystem::path(name).extension()))) return;
    words.front() = file_name_in(words.front());
    words.back() = name;
    data_.tool_command = words;
  } catch (const UnusableTarget&) {
    // The tool is not installed.
  }

  ReportData& data_;
  const std::stop_token& stop_;
  Argv command_;  // with no stage and no output
};

void add_spirv(ReportData& data, const std::stop_token& stop) {
  oracle::Target target = data.target;
  target.match.clear();
  const std::string spirv = Runner(target).spirv_of({data.kernel, data.options, front_end_limits}, stop);
  if (spirv.empty()) return;
  data.intermediate = {"kernel.spv", spirv};
  data.intermediate_command = data.command();
  data.intermediate_command.insert(data.intermediate_command.end(), {"-spv_only", "-output_no_suffix"});
}

}  // namespace

void add_intermediate(ReportData& data, const std::stop_token& stop) try {
  if (data.target.compiler->traits().makes_spirv) return add_spirv(data, stop);
  const Argv words = data.target.compiler->users_words();
  if (words.empty()) return;
  if (data.verdict.stage == "ptxas") return Stages(data, stop).add_ptx();
  if (RE2::PartialMatch(file_name_in(words[oracle::place_of_compiler(words)]), "^(amd)?clang|^hipcc"))
    Stages(data, stop).add_ir();
} catch (const UnusableTarget&) {
  // A report can be written on a machine without the compiler.
}

}  // namespace clshrink
