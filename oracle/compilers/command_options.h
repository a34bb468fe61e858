// Groups a compiler's command line into options, for nvcc, Clang, hipcc and their wrappers.
#pragma once

#include <span>

#include "oracle/base/shell_words.h"

namespace clshrink::oracle {

// One option with all its words, or one operand.
struct CommandOption {
  enum class Role {
    other,
    operand,  // a program, a file, or a placeholder such as {}
    define,
    undefine,
    include_folder,
    system_folder,
    other_folder,  // of libraries, programs or a toolkit
    forced_header,
    precompiled_header,
    output,        // it writes a file, or runs the program
    wrapper,       // of options for the preprocessor, among others
    options_file,  // of more options
    architecture,
    language,
    standard,
    stage,  // at which the build ends
  };

  Role role = Role::other;
  std::string value;  // its last, without the flag
  Argv words;

  bool operator==(const CommandOption&) const = default;
};
using CommandOptions = std::vector<CommandOption>;

// An option that no table has is taken to be one word.
CommandOptions read_command(const Argv& words);
Argv words_of(std::span<const CommandOption> options);

// With each macro, header and architecture in an option of its own, in a spelling that all compilers know:
//   --define-macro A,B -Xcompiler=-Iinc,-fPIC   ->   -DA -DB -Iinc -Xcompiler=-fPIC
// `command` is the one that gets these words, since only nvcc takes lists.
Argv plainly_spelled(const Argv& words, const Argv& command);

// Each output goes to the working directory, under its own name.
Argv with_outputs_here(const Argv& words);

// By the name of its program, such as "clang-19".
bool is_known_compiler(const std::string& name);
// The compiler's own program, after any launcher, as in "ccache nvcc" or "ssh -p 22 box nvcc". 0 if none is known.
std::size_t place_of_compiler(const Argv& command);

// "sm_90", "gfx1030"; each once.
Argv architectures_in(const Argv& words);

// {} or {options}.
bool has_placeholder(const std::string& word);

// By its extension.
bool is_source_file(const std::string& word);

}  // namespace clshrink::oracle
