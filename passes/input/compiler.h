#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>
#include "passes/input/files.h"
#include "passes/language/language.h"
#include "passes/protocol/requests.h"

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

// The #include, #define and #undef lines that a text starts with, up to its last #include.
std::string leading_includes(const std::string& text);

// A toolkit's headers take seconds to parse, so they are precompiled once for all the candidates of a reduction. This
// makes `compiler` start where it would be after the toolkit's first lines, the definitions and the dialect's includes.
// Errors in those headers are passed over. A text may include them again.
void use_preamble(clang::CompilerInstance& compiler, const Dialect& dialect, const Toolkit& toolkit);

// The files as the language's compilers see them. Each search is noted in `source.lookups`, and a header that cannot be
// read in `source.refusal`.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files_for_headers(const std::string& extension, Source& source);

}  // namespace clshrink::passes
