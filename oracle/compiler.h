// One way to reach a compiler: a device's driver, Intel's ocloc, a command or a test script.
// To add another, implement Compiler in one file under oracle/compilers/, and add its row to table.cpp there.
#pragma once

#include <concepts>
#include <filesystem>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>

#include "oracle/base/build_options.h"

namespace clshrink::oracle {

struct Target;

// What the worker does for one build. Either `driver` or `command` is set.
struct Invocation {
  std::map<std::string, std::string> driver;  // chooses the driver that the worker loads
  Argv command;                               // a program that the worker runs in its scratch folder
  std::string kernel_file = "kernel.cl";      // the kernel's name in that folder
};

class Compiler {
 public:
  // The defaults suit an offline compiler that is run as a program.
  struct Traits {
    bool takes_options = true;
    bool has_driver = false;      // the worker loads a library, which answers with OpenCL's statuses
    bool is_device = false;       // it can link programs and launch kernels
    bool makes_spirv = false;     // its front end can stop at SPIR-V, and its back end can start from there
    bool buffers_output = false;  // so the stack of a crash is lost unless the program runs under stdbuf
  };

  virtual ~Compiler() = default;

  // For people: "device pocl", "ocloc skl", "clang-15".
  virtual std::string name() const = 0;
  // Long enough to tell two compilers of one kind apart.
  virtual std::string full_name() const { return name(); }
  // The fields that are stored with a result. One has the name of the kind's flag.
  virtual nlohmann::json to_json() const = 0;
  virtual Traits traits() const { return {}; }
  virtual Invocation invoke(const Target& target, const BuildOptions& options) const = 0;

  // What a vendor types to build the kernel's file in the working directory. Empty if a host program is needed.
  virtual Argv command_for_vendor(const Target& target, const BuildOptions& options) const;

  // For a library that has no program of its own: a C program that command_for_vendor() runs, and how to build it.
  struct Wrapper {
    std::string source, build_command;
  };
  virtual std::optional<Wrapper> wrapper_for_vendor() const { return std::nullopt; }

  // A test script judges a kernel by itself, and exits with 0 if the kernel fails. Empty for a real compiler.
  virtual std::filesystem::path script() const { return {}; }

  // A command line that the user wrote may hold options, names and paths of theirs. It is empty for other compilers.
  virtual Argv users_words() const { return {}; }
  virtual std::filesystem::path users_folder() const { return {}; }
  // A command line that tells the parser what this compiler is, and how it is set.
  virtual Argv words_for_parser() const { return users_words(); }
  // The kernel functions that a program asks this compiler for by name, such as "scale<float>".
  virtual Argv name_expressions() const { return {}; }
};

// Holds a compiler of any kind by value.
class AnyCompiler {
 public:
  AnyCompiler();  // the default device
  template <std::derived_from<Compiler> Kind>
  AnyCompiler(Kind compiler) : compiler_(std::make_shared<const Kind>(std::move(compiler))) {}

  const Compiler* operator->() const { return compiler_.get(); }
  bool operator==(const AnyCompiler& other) const;

 private:
  std::shared_ptr<const Compiler> compiler_;
};

struct CompilerKind {
  const char* name;  // of its flag, and of its key in a manifest and in a stored target
  const char* value_name;
  const char* help;
  // From the flag's value, whose relative paths start at `folder`. Throws BadInput.
  AnyCompiler (*parse)(const std::string& value, const std::filesystem::path& folder);
  AnyCompiler (*from_json)(const nlohmann::json& stored);
};

std::span<const CompilerKind> compiler_kinds();

}  // namespace clshrink::oracle
