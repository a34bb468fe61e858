#include "passes/analysis/compile_cost.h"
#include "passes/ast/places.h"

namespace clshrink::passes {

using namespace clang;

Bulk measure_bulk(const MeasureBulk& request) {
  Bulk bulk;
  with_program(request.text, as_costly(request.options), [&](const Program& program) {
    for (const auto* node : program.all<ForStmt>()) bulk.amount += static_cast<double>(trip_count(program, node));
    for (const auto* variable : program.all<VarDecl>()) {
      if (variable->isInvalidDecl() || !variable->getType()->isConstantArrayType() ||
          variable->getType()->isDependentType())
        continue;
      const auto bytes =
          static_cast<std::uint64_t>(program.tree().getTypeSizeInChars(variable->getType()).getQuantity());
      bulk.amount += static_cast<double>(bytes);
      const LangAS space = variable->getType().getAddressSpace();
      const auto* kernel = space == LangAS::opencl_local ? dyn_cast<FunctionDecl>(variable->getDeclContext()) : nullptr;
      if ((variable->hasLocalStorage() && may_be_private(variable->getType())) || program.references(variable).empty())
        continue;
      bulk.arrays.push_back({variable->getNameAsString(), kernel != nullptr ? kernel->getNameAsString() : "",
                             offset_of(program, variable->getLocation()), bytes});
    }
  });
  return bulk;
}

}  // namespace clshrink::passes
