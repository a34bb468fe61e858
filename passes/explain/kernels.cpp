// What a host program has to know of each kernel function.
#include <clang/AST/RecordLayout.h>
#include <fmt/format.h>

#include "passes/ast/expression_uses.h"
#include "passes/ast/function_parts.h"
#include "passes/ast/places.h"

namespace clshrink::passes {

using namespace clang;

namespace {

std::uint64_t size_in_bytes(const ASTContext& tree, QualType type) {
  return type->isIncompleteType() ? 1 : std::max<std::uint64_t>(1, tree.getTypeSizeInChars(type).getQuantity());
}

// A union has none: which of its bytes are set is not known.
void add_fields(const ASTContext& tree, QualType type, const KernelFunction::Field& at,
                KernelFunction::Parameter& parameter) {
  const auto* array = tree.getAsConstantArrayType(type);
  const auto* vector = type->getAs<VectorType>();
  const RecordDecl* record = type->getAsRecordDecl();
  if (array != nullptr || vector != nullptr) {
    const QualType element = array != nullptr ? array->getElementType() : vector->getElementType();
    for (std::uint64_t index = 0; index < (array != nullptr ? array->getZExtSize() : vector->getNumElements());
         ++index) {
      const std::string name = array != nullptr ? fmt::format("[{}]", index) : fmt::format(".s{:x}", index);
      add_fields(tree, element, {at.offset + index * size_in_bytes(tree, element), "", at.name + name}, parameter);
    }
  } else if (record != nullptr && record->isCompleteDefinition() && !record->isUnion() && !record->isInvalidDecl()) {
    for (const FieldDecl* field : record->fields())
      add_fields(tree, field->getType(),
                 {at.offset + tree.getFieldOffset(field) / 8, "", at.name + '.' + field->getNameAsString()}, parameter);
  } else if (const auto* atomic = type->getAs<AtomicType>()) {
    add_fields(tree, atomic->getValueType(), at, parameter);
  } else if (type->isArithmeticType() || type->isVoidType()) {
    static const std::map<std::uint64_t, std::string> integers{{1, "char"}, {2, "short"}, {4, "int"}, {8, "long"}},
        reals{{2, "half"}, {4, "float"}, {8, "double"}};
    const auto& names = type->isFloatingType() ? reals : integers;
    const char* sign = type->isFloatingType() || type->isSignedIntegerType() ? "" : "u";
    parameter.fields.push_back({at.offset, sign + names.at(size_in_bytes(tree, type)), at.name});
  }
  parameter.holds_pointers |= type->isPointerType();
}

void add_definitions(const Program& program, QualType type, std::set<const Decl*>& definitions) {
  if (const auto* named = type->getAs<TypedefType>()) {
    if (definitions.insert(named->getDecl()).second) add_definitions(program, named->desugar(), definitions);
  } else if (type->isPointerType()) {
    add_definitions(program, type->getPointeeType(), definitions);
  } else if (const auto* array = program.tree().getAsArrayType(type)) {
    add_definitions(program, array->getElementType(), definitions);
  } else if (const auto* record = type->getAsRecordDecl(); record != nullptr && definitions.insert(record).second) {
    for (const FieldDecl* field : record->fields()) add_definitions(program, field->getType(), definitions);
  }
}

KernelFunction::Parameter describe_parameter(const ASTContext& tree, const ParmVarDecl* declared) {
  QualType type = declared->getType();
  KernelFunction::Parameter parameter{declared->getNameAsString(), "value"};
  if (type->isSamplerT() || type->isPipeType()) return {parameter.name, type->isPipeType() ? "pipe" : "sampler"};
  if (type->isOpenCLSpecificType())
    return {
        parameter.name,
        StringRef(type.getCanonicalType().getUnqualifiedType().getAsString().insert(0, " ")).rsplit(' ').second.str()};
  if (type->isPointerType()) {
    type = type->getPointeeType();
    parameter.kind = type.getAddressSpace() == LangAS::opencl_local ? "local" : "buffer";
  }
  parameter.element_size = size_in_bytes(tree, type);
  add_fields(tree, type, {}, parameter);
  return parameter;
}

unsigned dimensions_in(const Program& program, const FunctionDecl* function) {
  std::int64_t last = 0;
  for (const auto* call : program.all_in<CallExpr>(function->getBody())) {
    const std::string name = callee_of(call) != nullptr ? callee_of(call)->getNameAsString() : "";
    if (name.starts_with("get_") && name.ends_with("_id") && call->getNumArgs() == 1)
      last = std::max(last, integer_value(program, call->getArg(0)).value_or(0));
  }
  return std::min<std::int64_t>(last, 2) + 1;
}

bool uses_groups(const Program& program, const FunctionDecl* function) {
  return llvm::any_of(program.within(function->getBody()), [](const Stmt* node) {
    if (callee_of(node) == nullptr || callee_of(node)->hasBody()) return false;
    const std::string name = callee_of(node)->getNameAsString();
    return name == "barrier" || StringRef(name).contains("group") || StringRef(name).contains("_local_");
  });
}

KernelFunction describe_kernel(const Program& program, const FunctionDecl* function) {
  const SourceManager& sources = program.tree().getSourceManager();
  KernelFunction kernel{function->getNameAsString()};
  kernel.interface = {{bytes_of(program, function).begin, offset_of(program, function->getBody()->getBeginLoc()) + 1}};
  std::set<const Decl*> definitions;
  for (const ParmVarDecl* parameter : function->parameters()) {
    kernel.parameters.push_back(describe_parameter(program.tree(), parameter));
    add_definitions(program, parameter->getType(), definitions);
  }
  for (const Decl* definition : definitions) {
    if (sources.isWrittenInMainFile(sources.getExpansionLoc(definition->getLocation())))
      kernel.interface.push_back(bytes_of(program, definition->getSourceRange()));
  }
  for (const FunctionDecl* reached : reached_from(program, function)) {
    kernel.functions.insert(reached->getNameAsString());
    kernel.dimensions = std::max(kernel.dimensions, dimensions_in(program, reached));
    kernel.uses_groups |= uses_groups(program, reached);
  }
  if (const auto* size = function->getAttr<ReqdWorkGroupSizeAttr>())
    kernel.required_local_size = {size->getXDim(), size->getYDim(), size->getZDim()};
  return kernel;
}

}  // namespace

std::vector<KernelFunction> find_kernels(const FindKernels& request) {
  std::vector<KernelFunction> kernels;
  with_program(request.text, request.options, [&](const Program& program) {
    for (const FunctionDecl* function : program.definitions())
      if (is_kernel(function)) kernels.push_back(describe_kernel(program, function));
  });
  return kernels;
}

}  // namespace clshrink::passes
