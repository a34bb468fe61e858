#include "reducer/report/intermediate.h"

#include "oracle/base/errors.h"

namespace clshrink {

void add_intermediate(ReportData& data, const std::stop_token& stop) try {
  constexpr Limits front_end_limits{{2ULL << 30}, Seconds(20)};
  const oracle::Build build{data.kernel, data.options, front_end_limits};
  oracle::Target target = data.target;
  target.match.clear();

  if (std::holds_alternative<oracle::Ocloc>(target.compiler)) {
    const std::string spirv = oracle::Oracle(target).spirv_of(build, stop);
    if (spirv.empty()) return;
    data.intermediate = {"kernel.spv", spirv};
    data.intermediate_command = data.command;
    data.intermediate_command.insert(data.intermediate_command.end(), {"-spv_only", "-output_no_suffix"});
  }

  auto* command = std::get_if<oracle::Command>(&target.compiler);
  if (command == nullptr || !to_string(target).starts_with("clang")) return;
  command->words.insert(command->words.end(), {"-w", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-"});
  const oracle::Verdict verdict = oracle::Oracle(target).build(build, stop);
  // The middle of a long log is cut out.
  if (verdict.outcome != oracle::Outcome::builds || verdict.log.find("\n[...]\n") != std::string::npos) return;
  data.intermediate = {"kernel.ll", verdict.log};
  data.intermediate_command = offline_command(target, data.options);
} catch (const UnusableTarget&) {
  // A report can be written on a machine without the compiler.
}

}  // namespace clshrink
