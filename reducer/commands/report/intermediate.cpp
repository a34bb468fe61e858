#include "oracle/base/errors.h"
#include "oracle/compilers/command.h"
#include "reducer/commands/report/steps.h"
#include "reducer/engine/builds/limits.h"
#include "reducer/engine/builds/runner.h"

namespace clshrink {

void add_intermediate(ReportData& data, const std::stop_token& stop) try {
  const oracle::Build build{data.kernel, data.options, front_end_limits};
  oracle::Target target = data.target;
  target.match.clear();

  if (target.compiler->traits().makes_spirv) {
    const std::string spirv = Runner(target).spirv_of(build, stop);
    if (spirv.empty()) return;
    data.intermediate = {"kernel.spv", spirv};
    data.intermediate_command = data.command();
    data.intermediate_command.insert(data.intermediate_command.end(), {"-spv_only", "-output_no_suffix"});
  }

  Argv words = target.compiler->users_words();
  if (words.empty() || !language_of(target).device_macro.empty() || !to_string(target).starts_with("clang")) return;
  words.insert(words.end(), {"-w", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-"});
  target.compiler = oracle::Command(words, target.compiler->users_folder());
  const oracle::Verdict verdict = Runner(target).build(build, stop);
  // The middle of a long log is cut out.
  if (verdict.outcome != oracle::Outcome::builds || verdict.log.find("\n[...]\n") != std::string::npos) return;
  data.intermediate = {"kernel.ll", verdict.log};
  data.intermediate_command = target.compiler->command_for_vendor(target, data.options);
} catch (const UnusableTarget&) {
  // A report can be written on a machine without the compiler.
}

}  // namespace clshrink
