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

}  // namespace clshrink::passes
