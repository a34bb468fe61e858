#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>
#include "passes/input/files.h"
#include "passes/language/language.h"

namespace clang {
class CompilerInstance;
class DiagnosticConsumer;
class Preprocessor;
}  // namespace clang

namespace clshrink::passes {

// Clang, set up for the language of `options`, to compile `path`. Macros are left to the caller.
std::unique_ptr<clang::CompilerInstance> make_compiler(const std::string& path, const Options& options,
                                                       const std::vector<std::string>& arguments,
                                                       clang::DiagnosticConsumer& diagnostics);

// The real files, and the headers that we add to a toolkit.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files_with(const Toolkit& toolkit);

// Makes `compiler` read `text` for `path`.
void provide_file(clang::CompilerInstance& compiler, const std::string& path, const std::string& text);

// Lends `run` a preprocessor that knows no macros but those of `predefinitions`, and passes over missing headers.
void preprocess(clang::CompilerInstance& compiler, const std::string& predefinitions,
                const std::function<void(clang::Preprocessor&)>& run);

}  // namespace clshrink::passes
