// A compiler's command as a build system runs it: from a build log, or from a compilation database.
#pragma once

#include "reducer/engine/builds/build_spec.h"

namespace clshrink {

struct BuildLine {
  Argv words;                    // with the source, and with what its files of options hold
  std::filesystem::path folder;  // in which it runs
  Environment variables;         // that it sets
  std::filesystem::path source;
};

// `text` is for a shell, and may have `cd FOLDER &&` and other commands around the compiler's. Unless `source` is
// given, it must compile one source that is there. Throws BadInput.
BuildLine read_build_line(const std::string& text, std::filesystem::path folder,
                          const std::filesystem::path& source = {});

// For a command whose source is known. Throws BadInput.
BuildLine build_line_of(const Argv& words, const std::filesystem::path& folder, const std::filesystem::path& source);

// Gives the spec that command. Its macros and folders become options, and its outputs are left out.
void use_build_line(BuildSpec& spec, const BuildLine& line);

}  // namespace clshrink
