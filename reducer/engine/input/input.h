// The user's kernel, read as the target would read it.
#pragma once

#include <stop_token>

#include "passes/protocol/requests.h"
#include "reducer/engine/builds/build_spec.h"
#include "reducer/engine/builds/runner.h"

namespace clshrink {

class ParserClient;

struct Input {
  passes::Source source;
  BuildOptions preprocessor_options;
  passes::Predefined predefined;
  int probes = 0;  // builds spent on asking the target for its macros
};

// It ends each line of Input::source that stands for a name expression, and is in none of the user's files.
constexpr std::string_view name_expression_mark = "// a name expression\n";

// Only an #include makes the text that is built depend on the target's macros; to expand it, they always count.
enum class Reading { to_build, to_expand };

// Throws BadInput for a file that is missing or no kernel.
Input read_input(const BuildSpec& spec, Reading reading, ParserClient& passes, Runner& runner,
                 const std::stop_token& stop);

// The paths of those that the kernel includes now, if the target's macros are as `known` has them. It builds nothing.
std::vector<std::string> headers_of(const BuildSpec& spec, passes::Predefined known);

passes::Options parser_options(const BuildOptions& options, const oracle::Target& target);

// With which Clang sees the macros that the target does.
passes::Options with_macros(const passes::Predefined& predefined);

// A target that checks results needs one of these before its first build. The second is for a source that has been
// read before, and a copy of the launch. They throw BadInput.
void load_launch(BuildSpec& spec, const std::stop_token& stop);
void load_launch(oracle::ResultCheck& check, const std::filesystem::path& launch_file, const std::string& source,
                 const passes::Options& options, const std::stop_token& stop);

// For a source error that comes from how the file was saved, or that the reference has found: a sentence that says so.
// Else empty.
std::string cause_of_source_error(const Input& input, const oracle::Verdict& verdict);

// If the build failed for a header that we could not find either, throws BadInput to say so.
void refuse_missing_header(const Input& input, const oracle::Verdict& verdict);

}  // namespace clshrink
