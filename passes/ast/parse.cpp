#include "passes/ast/parse.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/TemplateInstCallback.h>
#include <fmt/format.h>
#include <llvm/Support/Regex.h>

#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include "passes/input/compiler.h"

namespace clshrink::passes {
namespace {

// What a vendor would dismiss as the reporter's own bug.
constexpr std::array ub_warnings{"uninitialized",        "sometimes-uninitialized", "conditional-uninitialized",
                                 "return-type",          "null-dereference",        "division-by-zero",
                                 "array-bounds",         "return-stack-address",    "incompatible-pointer-types",
                                 "missing-declarations", "undefined-internal",      "integer-overflow",
                                 "unsequenced",          "zero-length-array"};
// Errors to Clang 19 that drivers only warn about. As errors they would switch the checks above off.
constexpr std::array tolerated{"int-conversion", "implicit-int", "incompatible-function-pointer-types",
                               "return-mismatch"};

// Once a few evaluations have taken more, a table of thousands may follow, and so the rest get far fewer.
constexpr unsigned steps_of_brief_evaluation = 2000, long_evaluations = 8, steps_after_long_evaluations = 20;

struct Diagnostics : clang::DiagnosticConsumer {
  Faults faults;
  std::set<std::string> errors;               // those of the faults
  std::map<std::string, bool> unknown_names;  // true for one that must be a type
  std::string first_error;
  std::set<Index> joined_brackets;  // the offsets of each >> that closes template arguments
  unsigned instantiations = 0;

  std::function<void()> on_long_evaluation;

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (diagnostic.getID() == clang::diag::note_constexpr_step_limit_exceeded && on_long_evaluation)
      on_long_evaluation();
    if (level < clang::DiagnosticsEngine::Warning) return;
    if (diagnostic.getID() == clang::diag::warn_cxx98_compat_two_right_angle_brackets) {
      const clang::SourceManager& sources = diagnostic.getSourceManager();
      if (sources.isWrittenInMainFile(diagnostic.getLocation()))
        joined_brackets.insert(sources.getFileOffset(diagnostic.getLocation()));
      return;
    }
    llvm::SmallString<128> message(level == clang::DiagnosticsEngine::Warning ? "warning: " : "error: ");
    diagnostic.FormatDiagnostic(message);
    // An unnamed type is shown with its place, which moves as the kernel shrinks.
    const std::string fault = llvm::StringRef(message).split(" at /").first.str();
    faults.insert(fault);
    if (level > clang::DiagnosticsEngine::Warning) errors.insert(fault);
    if (level > clang::DiagnosticsEngine::Warning && first_error.empty()) first_error = fault;

    namespace diag = clang::diag;
    const unsigned id = diagnostic.getID();
    const bool is_type = id == diag::err_unknown_typename || id == diag::err_unknown_typename_suggest;
    // The name is the first argument of each, and the only text that they all quote.
    if (is_type || id == diag::err_undeclared_var_use || id == diag::err_undeclared_var_use_suggest)
      unknown_names[llvm::StringRef(fault).split('\'').second.split('\'').first.str()] |= is_type;
  }
};

// Past the limit it gives a fatal error, after which Clang instantiates nothing more.
struct InstantiationCounter : clang::TemplateInstantiationCallback {
  InstantiationCounter(unsigned& count, unsigned limit) : count(count), limit(limit) {}

  void atTemplateBegin(const clang::Sema& sema, const clang::Sema::CodeSynthesisContext& /*context*/) override {
    if (++count == limit) sema.getDiagnostics().Report(clang::diag::err_template_recursion_depth_exceeded) << limit;
  }
  void atTemplateEnd(const clang::Sema& /*sema*/, const clang::Sema::CodeSynthesisContext& /*context*/) override {}
  void initialize(const clang::Sema& /*sema*/) override {}
  void finalize(const clang::Sema& /*sema*/) override {}

  unsigned& count;
  unsigned limit;
};

struct AstCallbackAction : clang::ASTFrontendAction {
  std::function<void(clang::ASTContext&)> use;
  std::unique_ptr<InstantiationCounter> counter;

  void ExecuteAction() override {
    getCompilerInstance().createSema(getTranslationUnitKind(), nullptr);
    getCompilerInstance().getSema().TemplateInstCallbacks.push_back(std::move(counter));
    ASTFrontendAction::ExecuteAction();
  }
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& /*compiler*/,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<clang::ASTConsumer>();
  }
  void EndSourceFileAction() override {
    if (use) use(getCompilerInstance().getASTContext());
  }
};

// A function that takes anything and returns an int fits most uses of a built-in that Clang lacks.
std::string stand_ins(const Diagnostics& diagnostics, const std::string& text, const Language& language) {
  std::string declarations;
  for (const auto& [name, is_type] : diagnostics.unknown_names) {
    const std::string whole_name = "(^|[^A-Za-z0-9_])" + name;
    if (llvm::Regex(whole_name + "\\(").match(text)) {
      declarations += fmt::format(fmt::runtime(language.function_stand_in), name);
    } else if (is_type || llvm::Regex(whole_name + " [A-Za-z_]").match(text)) {
      declarations += fmt::format("typedef int {};\n", name);
    } else {
      declarations += fmt::format("enum {{ {} = 1 }};\n", name);
    }
  }
  return declarations;
}

// Code that only Clang's extensions allow is no valid OpenCL C.
void warn_of_extensions(clang::DiagnosticsEngine& engine) {
  static const std::vector<clang::diag::kind> extensions = [] {
    std::vector<clang::diag::kind> all;
    clang::DiagnosticIDs::getAllDiagnostics(clang::diag::Flavor::WarningOrError, all);
    std::erase_if(all, [](clang::diag::kind id) { return !clang::DiagnosticIDs::isBuiltinExtensionDiag(id); });
    std::erase(all, clang::diag::ext_token_used);  // NVIDIA takes `asm`
    return all;
  }();
  for (const clang::diag::kind id : extensions) engine.setSeverity(id, clang::diag::Severity::Warning, {});
}

Diagnostics diagnose(const std::string& text, const Dialect& dialect,
                     const std::function<void(clang::ASTContext&)>& use = {}) {
  const Language& language = language_for(dialect.options.extension);
  std::vector<std::string> arguments{"-Wno-everything"};
  for (const char* warning : ub_warnings) arguments.push_back(fmt::format("-W{}", warning));
  for (const char* warning : tolerated) {
    arguments.insert(arguments.end(), {fmt::format("-W{}", warning), fmt::format("-Wno-error={}", warning)});
  }

  Diagnostics collector;
  const auto compiler = make_compiler("/kernel.cl", dialect.options, arguments, collector);
  if (language.toolkit) {
    use_preamble(*compiler, dialect, *language.toolkit);
    compiler->getDiagnostics().setSeverity(clang::diag::warn_cxx98_compat_two_right_angle_brackets,
                                           clang::diag::Severity::Warning, {});
  }
  if (dialect.options.is_costly) {
    compiler->getLangOpts().ConstexprStepLimit = steps_of_brief_evaluation;
    collector.on_long_evaluation = [&language = compiler->getLangOpts(), count = 0U]() mutable {
      if (++count == long_evaluations) language.ConstexprStepLimit = steps_after_long_evaluations;
    };
  }
  warn_of_extensions(compiler->getDiagnostics());
  provide_file(*compiler, "/kernel.cl", text);
  if (const std::string declarations = (language.toolkit ? "" : dialect.options.definitions) + dialect.stand_ins;
      !declarations.empty()) {
    provide_file(*compiler, "/vendor.h", "#pragma clang system_header\n" + language.before_stand_ins + declarations);
    compiler->getPreprocessorOpts().Includes.emplace_back("/vendor.h");
  }
  AstCallbackAction action;
  action.use = use;
  action.counter = std::make_unique<InstantiationCounter>(collector.instantiations, dialect.most_instantiations);
  compiler->ExecuteAction(action);
  return collector;
}

}  // namespace

Faults parse(const std::string& text, const Dialect& dialect, const std::function<void(clang::ASTContext&)>& use) {
  return diagnose(text, dialect, use).faults;
}

Dialect find_dialect(const FindDialect& request) {
  const Language& language = language_for(request.options.extension);
  Dialect best{request.options};
  if (language.toolkit) best.includes = leading_includes(request.text);
  Diagnostics found = diagnose(request.text, best);
  const auto take_if_better = [&](const Dialect& other) {
    if (found.errors.empty()) return;
    Diagnostics other_found = diagnose(request.text, other);
    if (other_found.errors.size() >= found.errors.size()) return;
    best = other;
    found = std::move(other_found);
  };

  // With no -cl-std, some drivers take a later version than 1.2.
  if (&language == &opencl() && llvm::none_of(language.clang_arguments(best.options), [](const std::string& option) {
        return option.starts_with("-cl-std=");
      })) {
    for (const char* standard : {"-cl-std=CL3.0", "-cl-std=CL2.0"}) {
      Dialect later = best;
      later.options.flags.emplace_back(standard);
      take_if_better(later);
    }
  }
  // One unknown name can hide the next.
  for (int round = 0; round < 3 && !found.unknown_names.empty(); ++round)
    take_if_better({best.options, best.stand_ins + stand_ins(found, request.text, language), best.includes});
  best.complaint = found.first_error;
  // This leaves room for a higher count than the user's, and for about a second of parsing.
  best.most_instantiations = 10 * found.instantiations + 50'000;
  return best;
}

Kernel split_angle_brackets(const SplitAngleBrackets& request) {
  Kernel kernel = request.kernel;
  const Text text = render(kernel);
  const std::set<Index> joined =
      diagnose(text.text, {.options = request.options, .includes = leading_includes(text.text)}).joined_brackets;
  std::vector<Token> tokens;
  for (std::size_t at = 0; at < kernel.tokens.size(); ++at) {
    Token& token = kernel.tokens[at];
    for (; joined.contains(text.tokens[at].begin) && token.text.starts_with(">>"); token.text.erase(0, 1)) {
      tokens.push_back(token);
      tokens.back().text = ">";
      token.id = kernel.next_id++;
      token.starts_line = false;
    }
    tokens.push_back(std::move(token));
  }
  kernel.tokens = std::move(tokens);
  return kernel;
}

}  // namespace clshrink::passes
