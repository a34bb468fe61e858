// What a candidate is checked for, beyond the warnings of Clang.
#include <fmt/format.h>

#include "passes/analysis/optimised_away.h"
#include "passes/analysis/uninitialised_reads.h"
#include "passes/ast/parse.h"

namespace clshrink::passes {

using namespace clang;

Validation validate(const Validate& request) {
  Validation found;
  Faults faults = parse(request.kernel.text, request.dialect, [&](ASTContext& tree) {
    const Program program(request.kernel, &tree);
    for (const auto* variable : program.all<VarDecl>()) {
      if (has_unset_read(program, variable))
        found.faults.insert(fmt::format("warning: '{}' is read where it is never set", variable->getName().str()));
    }
    for (const auto* function : program.all<FunctionDecl>()) {
      // A program of several files may define it in another.
      if (tree.getLangOpts().OpenCL && !function->hasBody() && !program.references(function).empty()) {
        found.faults.insert(fmt::format("warning: '{}' is used, but has no body", function->getNameAsString()));
      }
    }
    // C99 allows this, and so does Clang, but OpenCL C does not.
    for (const auto* field : program.all<FieldDecl>()) {
      if (field->getType()->isIncompleteArrayType())
        found.faults.insert(fmt::format("warning: the member '{}' has no size", field->getNameAsString()));
    }
    found.optimised_away = optimised_away(program);
  });
  found.faults.merge(faults);
  return found;
}

}  // namespace clshrink::passes
