// The user's kernel, read as the target would read it.
#pragma once

#include <stop_token>

#include "oracle/oracle.h"
#include "passes/protocol/requests.h"
#include "reducer/input/build_spec.h"

namespace clshrink {

class ParserClient;

struct Input {
  passes::Source source;
  BuildOptions preprocessor_options;
  passes::Predefined predefined;
  int probes = 0;  // builds spent on asking the target for its macros
};

// Only an #include makes the text that is built depend on the target's macros; to expand it, they always count.
enum class Reading { to_build, to_expand };

// Throws BadInput for a file that is missing or no kernel.
Input read_input(const BuildSpec& spec, Reading reading, ParserClient& passes, oracle::Oracle& oracle,
                 const std::stop_token& stop);

passes::Options parser_options(const BuildOptions& options);

// For a source error that comes from how the file was saved: a sentence that says so. Else empty.
std::string cause_of_source_error(const Input& input, const oracle::Verdict& verdict);

// If the build failed for a header that we could not find either, throws BadInput to say so.
void refuse_missing_header(const Input& input, const oracle::Verdict& verdict);

}  // namespace clshrink
