#include "passes/ast/parse.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <fmt/format.h>
#include <llvm/Support/Regex.h>

#include "passes/input/compiler.h"
#include "passes/input/language.h"

namespace clshrink::passes {
namespace {

// What a vendor would dismiss as the reporter's own bug.
constexpr std::array ub_warnings{"uninitialized",        "sometimes-uninitialized", "conditional-uninitialized",
                                 "return-type",          "null-dereference",        "division-by-zero",
                                 "array-bounds",         "return-stack-address",    "incompatible-pointer-types",
                                 "missing-declarations", "undefined-internal"};
// Errors to Clang 19 that drivers only warn about. As errors they would switch the checks above off.
constexpr std::array tolerated{"int-conversion", "implicit-int", "incompatible-function-pointer-types",
                               "return-mismatch"};

class FaultCollector : public clang::DiagnosticConsumer {
 public:
  Faults faults;

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (level < clang::DiagnosticsEngine::Warning) return;
    llvm::SmallString<128> message(level == clang::DiagnosticsEngine::Warning ? "warning: " : "error: ");
    diagnostic.FormatDiagnostic(message);
    // An unnamed type is shown with its place, which moves as the kernel shrinks.
    faults.insert(llvm::StringRef(message).split(" at /").first.str());
  }
};

class AstCallbackAction : public clang::ASTFrontendAction {
 public:
  explicit AstCallbackAction(const std::function<void(clang::ASTContext&)>& use) : use_(use) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& /*compiler*/,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<clang::ASTConsumer>();
  }
  void EndSourceFileAction() override {
    if (use_) use_(getCompilerInstance().getASTContext());
  }

  const std::function<void(clang::ASTContext&)>& use_;
};

std::size_t error_count(const Faults& faults) {
  return std::ranges::count_if(faults, [](const std::string& fault) { return fault.starts_with("error: "); });
}

// A function that takes anything and returns an int fits most uses of a built-in that Clang lacks.
std::string stand_ins(const Faults& faults, const std::string& text) {
  static const llvm::Regex unknown("^error: (use of undeclared identifier|unknown type name) '([A-Za-z0-9_]+)'");
  std::string declarations;
  for (const std::string& fault : faults) {
    llvm::SmallVector<llvm::StringRef> groups;
    if (!unknown.match(fault, &groups)) continue;
    const std::string name = groups[2].str();
    const std::string whole_name = "(^|[^A-Za-z0-9_])" + name;
    if (llvm::Regex(whole_name + "\\(").match(text)) {
      declarations += fmt::format("int __attribute__((overloadable)) {}(...);\n", name);
    } else if (groups[1].starts_with("unknown") || llvm::Regex(whole_name + " [A-Za-z_]").match(text)) {
      declarations += fmt::format("typedef int {};\n", name);
    } else {
      declarations += fmt::format("enum {{ {} = 1 }};\n", name);
    }
  }
  return declarations;
}

}  // namespace

Faults parse(const std::string& text, const Dialect& dialect, const std::function<void(clang::ASTContext&)>& use) {
  std::vector<std::string> arguments = dialect.options;
  arguments.emplace_back("-Wno-everything");
  for (const char* warning : ub_warnings) arguments.push_back(fmt::format("-W{}", warning));
  for (const char* warning : tolerated) {
    arguments.insert(arguments.end(), {fmt::format("-W{}", warning), fmt::format("-Wno-error={}", warning)});
  }

  FaultCollector collector;
  const auto compiler = make_compiler("/kernel.cl", arguments, collector);
  provide_file(*compiler, "/kernel.cl", text);
  if (!dialect.declarations.empty()) {
    provide_file(*compiler, "/vendor.h",
                 "#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable\n" + dialect.declarations);
    compiler->getPreprocessorOpts().Includes.emplace_back("/vendor.h");
  }
  AstCallbackAction action(use);
  compiler->ExecuteAction(action);
  return std::move(collector.faults);
}

Dialect find_dialect(const FindDialect& request) {
  Dialect best{language_options(request.options), request.options.definitions};
  Faults faults = parse(request.text, best);
  const auto take_if_better = [&](const Dialect& other) {
    if (error_count(faults) == 0) return;
    Faults other_faults = parse(request.text, other);
    if (error_count(other_faults) >= error_count(faults)) return;
    best = other;
    faults = std::move(other_faults);
  };

  // With no -cl-std, some drivers take a later version than 1.2.
  if (llvm::none_of(best.options, [](const std::string& option) { return option.starts_with("-cl-std="); })) {
    for (const char* standard : {"-cl-std=CL3.0", "-cl-std=CL2.0"}) {
      Dialect later = best;
      later.options.emplace_back(standard);
      take_if_better(later);
    }
  }
  // One unknown name can hide the next.
  for (int round = 0; round < 3; ++round)
    take_if_better({best.options, best.declarations + stand_ins(faults, request.text)});
  return best;
}

}  // namespace clshrink::passes
