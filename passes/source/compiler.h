#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace clang {
class CompilerInstance;
class DiagnosticConsumer;
class Preprocessor;
}  // namespace clang

namespace clshrink::passes {

// Clang, set up for OpenCL C with every extension, to compile `path`. `arguments` are those of clang -cc1.
std::unique_ptr<clang::CompilerInstance> make_compiler(const std::string& path,
                                                       const std::vector<std::string>& arguments,
                                                       clang::DiagnosticConsumer& diagnostics);

// Makes `compiler` read `text` for `path`.
void provide_file(clang::CompilerInstance& compiler, const std::string& path, const std::string& text);

// Lends `run` a preprocessor that knows no macros but those of `predefinitions`, and passes over missing headers.
void preprocess(clang::CompilerInstance& compiler, const std::string& predefinitions,
                const std::function<void(clang::Preprocessor&)>& run);

// What follows each `flag` in the options, joined or as the next word: "-D" gives "X=1" for -DX=1 and for -D X=1.
std::vector<std::string> values_of(const std::string& flag, const std::vector<std::string>& options);

// Those of the user's options that change the language, as clang -cc1 takes them.
std::vector<std::string> language_options(const std::vector<std::string>& options);

// The user's -D and -U, as directives.
std::string macro_definitions(const std::vector<std::string>& options);

}  // namespace clshrink::passes
