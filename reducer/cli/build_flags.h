// The flags that say how a kernel is built, for every command that builds one.
#pragma once

#include "reducer/cli/command_line.h"
#include "reducer/engine/input/compile_commands.h"

namespace clshrink {

class BuildFlags {
 public:
  // The object must stay where it is until the flags are read. If the command has a KERNEL, a line of a build log may
  // stand for it.
  void declare(CLI::App& command);

  // For a kernel file, a .sim file, or a build that `clshrink capture` saved: there, the flags override what was
  // captured. There is one for each launch with --wrong-result, and for each command with --compile-commands. Throws
  // BadInput.
  std::vector<BuildSpec> specs_for(const std::filesystem::path& kernel) const;
  // The same for each --icd, of which only a batch takes several. In WSL, the batch chooses the side itself.
  std::vector<BuildSpec> specs_on_each_driver(const std::filesystem::path& kernel) const;
  // What the flags alone say.
  BuildSpec given_spec(const std::filesystem::path& kernel, const std::optional<BuildLine>& line = {}) const;

  std::size_t drivers() const { return std::max<std::size_t>(icds_.size(), 1); }
  bool names_a_target() const { return !compilers_.empty(); }

 private:
  void declare_line(CLI::App& command, CLI::Option& kernel);
  std::vector<BuildSpec> specs_of_commands(const std::filesystem::path& kernel) const;
  std::vector<BuildSpec> specs_of_launches(const std::filesystem::path& kernel) const;

  std::vector<oracle::AnyCompiler> compilers_;
  std::vector<std::filesystem::path> icds_;
  std::filesystem::path database_file_;
  mutable std::shared_ptr<const CompileCommands> database_;  // it is read once, when it is first needed
  std::optional<BuildLine> line_;
  const passes::Language* language_ = nullptr;
  BuildSpec given_;
  Environment variables_;
  oracle::ResultCheck check_;
  std::string kernel_name_;
  bool no_sandbox_ = false, launch_ = false, checks_result_ = false;
};

// A flag for each kind of compiler. `named` must stay where it is until the flags are read.
void declare_compilers(CLI::App& command, std::vector<oracle::AnyCompiler>& named);
void declare_icds(CLI::App& command, std::vector<std::filesystem::path>& named);

// The launches with data that come with a captured build or a .sim file.
std::vector<std::filesystem::path> launches_of(const std::filesystem::path& kernel);

// What the user should hear before the first build.
std::vector<std::string> warnings_for(const BuildSpec& spec);

// "--env": NAME=VALUE, or NAME with the value that it has now. Throws BadInput.
std::pair<std::string, std::string> parse_variable(const std::string& text);

// In the working directory: the kernel's name, with another extension.
std::filesystem::path default_folder(const std::filesystem::path& kernel, const char* extension);

// Fewer than the machine has, under taskset or inside a cluster's job.
unsigned usable_cores();

inline const CLI::Validator job_count = CLI::Range(1, 1024).description("");

// -j and --budget, for a command that searches. The variables must stay where they are until the flags are read.
void declare_effort(CLI::App& command, unsigned& jobs, std::optional<Seconds>& budget);

}  // namespace clshrink
