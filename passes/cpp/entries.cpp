// A template exists only while something instantiates it, and that may be a long chain that starts in main(). This pass
// names one instance directly, so that the whole chain can go at once.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "passes/ast/repairs.h"
#include "passes/passes.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// Any part that has no spelling makes the whole impossible.
class CallerWriter {
 public:
  explicit CallerWriter(const FunctionDecl* function) : function_(function) {}

  std::string text() {
    const std::string text = is_kernel(function_) ? explicit_instantiation_of(function_) : caller();
    return is_possible_ ? text : "";
  }

 private:
  std::string spell(const TemplateArgument& argument) {
    std::string text = spell_in_full(function_->getASTContext(), argument);
    is_possible_ &= !text.empty();
    return text;
  }

  std::string template_arguments() {
    const std::optional<std::string> text = spell_template_arguments(function_);
    is_possible_ &= text.has_value();
    return text.value_or("");
  }

  // The caller's own parameter, which the optimiser cannot see through.
  std::string pass_on(QualType type, std::string name = "") {
    const bool is_object = type->isReferenceType() || type->isRecordType();
    if (name.empty()) name = "$" + std::to_string(parameters_.size());
    const std::string spelling = spell(type.getNonReferenceType());
    parameters_.push_back(spelling + (is_object ? " * " : " ") + name);
    if (type->isRValueReferenceType()) return fmt::format("( {} && ) * {}", spelling, name);
    return is_object ? "* " + name : name;
  }

  std::string caller() {
    const ASTContext& tree = function_->getASTContext();
    const auto* method = dyn_cast<CXXMethodDecl>(function_);
    std::string call =
        method != nullptr
            ? fmt::format("{} -> {}", pass_on(tree.getPointerType(tree.getRecordType(method->getParent()))),
                          function_->getOverloadedOperator() == OO_Call ? "operator ( )" : function_->getNameAsString())
            : spell_in_full(function_);
    call += template_arguments();
    std::vector<std::string> arguments;
    for (const ParmVarDecl* parameter : function_->parameters()) {
      // The members of a pack share one name.
      const auto is_namesake = [&](const ParmVarDecl* other) { return other->getName() == parameter->getName(); };
      const bool keeps_name = llvm::count_if(function_->parameters(), is_namesake) == 1 &&
                              !llvm::StringRef(call).contains(" " + parameter->getNameAsString() + " ") &&
                              parameter->getDeclName() != function_->getDeclName();
      arguments.push_back(pass_on(parameter->getType(), keeps_name ? parameter->getNameAsString() : ""));
    }
    const QualType result = function_->getReturnType().getNonReferenceType().getUnqualifiedType();
    if (result->isScalarType() && runs_on_device(function_))
      call = pass_on(tree.getLValueReferenceType(result)) + " = " + call;
    return fmt::format("{}void $caller ( {} ) {{ {} ( {} ) ; }}", runs_on_device(function_) ? "kernel " : "",
                       fmt::join(parameters_, " , "), call, fmt::join(arguments, " , "));
  }

  const FunctionDecl* function_;
  std::vector<std::string> parameters_;
  bool is_possible_ = true;
};

// Whether other code is instantiated for its sake.
bool is_root(const FunctionDecl* function) {
  return !function->isTemplated() && !function->isInlined() && function->getStorageClass() != SC_Static &&
         !isa<CXXMethodDecl>(function);
}

}  // namespace

// template <class T> __device__ void f(T a) {...}  ...  int main() {...}  ->  the same f, and __global__ void k(int a)
// { f<int>(a); }
void start_from_instance(const Program& program, Changes& changes) {
  constexpr std::size_t max_changes = 200;          // each removes nearly the whole kernel
  if (program.tree().getLangOpts().OpenCL) return;  // there a pointer would need its address space
  std::vector<const FunctionDecl*> instances;
  for (const auto& [function, calls] : program.instances().functions) {
    const bool has_plain_name = function->getIdentifier() != nullptr || function->getOverloadedOperator() == OO_Call;
    if (has_plain_name && program.is_written(function) && !calls.empty() &&
        !is_root(as_written(function)->getAsFunction()) && (function->isUsed() || function->isTemplateInstantiation()))
      instances.push_back(function);
  }
  Rewrite without_roots;
  for (const FunctionDecl* function : program.definitions())
    if (is_root(function) && program.references(function).empty())
      without_roots.add(remove_function(program, function));
  if (without_roots.edits().empty()) return;
  for (std::size_t at = 0; at < instances.size(); at += (instances.size() + max_changes - 1) / max_changes) {
    changes.offer_alone(Risk::high, Rewrite(without_roots)
                                        .insert(program.tokens().size(), CallerWriter(instances[at]).text())
                                        .need(program.name(instances[at])));
  }
}

}  // namespace clshrink::passes
