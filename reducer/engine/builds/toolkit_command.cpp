#include "reducer/engine/builds/toolkit_command.h"

#include <re2/re2.h>

#include <boost/algorithm/string.hpp>

#include "oracle/base/text.h"
#include "oracle/compilers/command_options.h"

namespace clshrink {
namespace {

using Role = oracle::CommandOption::Role;
using Compiler = passes::ToolkitCommand::Compiler;

// The words of a script count too, as in sh -c 'nvcc -c {}'.
oracle::CommandOptions options_with_scripts(const Argv& words) {
  Argv all, parts;
  for (const std::string& word : words) {
    boost::split(parts, word, boost::is_any_of(oracle::has_placeholder(word) ? " \n" : ""), boost::token_compress_on);
    std::ranges::move(parts, std::back_inserter(all));
  }
  return oracle::read_command(all);
}

Compiler compiler_called(const std::string& name) {
  if (name == "nvrtc") return Compiler::nvrtc;
  if (name.starts_with("hipcc.")) return Compiler::hipcc;  // ROCm also has hipcc.pl and hipcc.bat
  if (!oracle::is_known_compiler(name)) return Compiler::unknown;
  if (name.starts_with("nvcc")) return Compiler::nvcc;
  if (name.starts_with("hipcc")) return Compiler::hipcc;
  return name.find("clang") != std::string::npos ? Compiler::clang : Compiler::unknown;
}

}  // namespace

passes::ToolkitCommand read_toolkit_command(const Argv& words) {
  static const RE2 standard(R"((?:c|gnu)\+\+(\w+))"), toolkit("--(cuda|rocm|hip)-path=.*"),
      device_only("--?(cubin|ptx|fatbin|optix-ir|genco|(cuda|offload)-device-only)");
  passes::ToolkitCommand command;
  for (const auto& [role, value, spelling] : options_with_scripts(words)) {
    const std::string& flag = spelling.front();
    if (role == Role::operand && command.compiler == Compiler::unknown) {
      command.compiler = compiler_called(file_name_in(value));
      command.program = value;
    }
    if (const Argv named = oracle::architectures_in(spelling); !named.empty()) command.architecture = named.back();
    if (role == Role::standard) RE2::FullMatch(value, standard, &command.standard);
    if (RE2::FullMatch(flag, toolkit)) command.toolkit_folders.push_back(value);
    if (RE2::FullMatch(flag, device_only) || flag == "nvrtc") command.builds_host_code = false;
    if (flag == "-nocudainc" || flag == "-nogpuinc") command.reads_toolkit_headers = false;
    command.is_device_the_default |= flag == "-default-device" || flag == "--device-as-default-execution-space";
    // Also for the host's compiler, as in -Xcompiler -Wall,-Werror.
    command.are_warnings_errors |= shell_quote(spelling).find("-Werror") != std::string::npos;
  }
  return command;
}

const passes::Language* language_named_by(const Argv& words) {
  const Compiler compiler = read_toolkit_command(words).compiler;
  bool is_hip = compiler == Compiler::hipcc, is_cuda = compiler == Compiler::nvcc || compiler == Compiler::nvrtc;
  for (const auto& [role, value, spelling] : options_with_scripts(words)) {
    const std::string language = role == Role::language ? value : "";
    if (language == "cl") return nullptr;
    is_hip |= language == "hip" || spelling.front().starts_with("--offload-arch=gfx");
    is_cuda |= language == "cu" || language == "cuda" || spelling.front().starts_with("--cuda-gpu-arch=sm");
  }
  return is_hip ? &passes::hip() : is_cuda ? &passes::cuda() : nullptr;
}

}  // namespace clshrink
