// Many failures come from one built-in function on one type, wherever it is called.
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <set>

#include "passes/ast/expression_uses.h"
#include "passes/ast/repairs.h"
#include "passes/passes.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// The user's own types go with the rest of the file.
bool can_be_given(QualType type) {
  const bool is_built_in = type->isPointerType() ? is_number(type->getPointeeType()) : !type->isRecordType();
  return is_built_in && can_be_kernel_parameter(type) && !spell(type).empty();
}

// Such as CLK_LOCAL_MEM_FENCE, which reads better than any value in its place.
bool is_flag(const Program& program, const Expr* argument) {
  const Span span = program.span(argument);
  return span.size() == 1 && program.tokens()[span.begin].starts_with("CLK_");
}

// The built-ins of Clang's own take some arguments only as constants.
std::string required_constant(const Program& program, const CallExpr* call, unsigned position) {
  unsigned constants = 0;
  ASTContext::GetBuiltinTypeError error{};
  if (call->getBuiltinCallee() != 0 && program.is_cpp())
    program.tree().GetBuiltinType(call->getBuiltinCallee(), error, &constants);
  const auto value = (constants >> position & 1) != 0 ? integer_value(program, call->getArg(position)) : std::nullopt;
  return value ? std::to_string(*value) : "";
}

// A kernel that makes some calls, on values that the optimiser cannot know.
class BuiltinKernelWriter {
 public:
  explicit BuiltinKernelWriter(const Program& program) : program_(program) {}

  // Unless a like call is there, or this one needs what a kernel cannot be given.
  void add(const CallExpr* call) {
    Span callee = program_.span(call->getCallee()->getSourceRange());
    if (program_.tokens()[callee.begin] == "::") ++callee.begin;
    const QualType result = call->getType();
    if (callee.size() != 1 || (!result->isVoidType() && !is_number(result))) return;
    std::string overload = call->getDirectCallee()->getName().str();
    for (const auto [position, argument] : llvm::enumerate(call->arguments())) {
      const std::string constant = required_constant(program_, call, position);
      if (constant.empty() && !can_be_given(argument->getType())) return;
      overload += "," + spell(argument->getType()) + constant;
    }
    if (!overloads_.insert(overload).second) return;

    std::map<std::string, int> taken;
    std::vector<std::string> arguments;
    for (const auto [position, argument] : llvm::enumerate(call->arguments())) {
      const std::string type = spell(argument->getType());
      const std::string fixed = is_flag(program_, argument)
                                    ? std::string(program_.tokens()[program_.span(argument).begin])
                                    : required_constant(program_, call, position);
      arguments.push_back(fixed.empty() ? parameter(type, taken[type]++) : fixed);
    }
    if (!result->isVoidType()) {
      const std::string pointer = "global " + spell(result) + " *";
      const int slot = slots_[pointer]++;
      const std::string name = parameter(pointer, 0);
      body_.push_back(new_tokens(slot == 0 ? "* " + name + " =" : name + " [ " + std::to_string(slot) + " ] ="));
    }
    body_.push_back(copy_of(callee));
    body_.push_back(new_tokens("( " + llvm::join(arguments, " , ") + " ) ;"));
  }

  // Empty if it makes no call.
  Insertions kernel() const {
    if (body_.empty()) return {};
    std::string head = "kernel void k (";
    for (const auto& [key, name] : parameters_) head += " " + key.first + " " + name + " ,";
    Insertions pieces{new_tokens(head + " ) {")};
    llvm::append_range(pieces, body_);
    pieces.push_back(new_tokens("}"));
    return pieces;
  }

 private:
  const std::string& parameter(const std::string& type, int number) {
    return parameters_.try_emplace({type, number}, "$" + std::to_string(parameters_.size())).first->second;
  }

  const Program& program_;
  std::set<std::string> overloads_;
  std::map<std::pair<std::string, int>, std::string> parameters_;
  std::map<std::string, int> slots_;  // a store that is overwritten would be dropped
  Insertions body_;
};

// Those that a kernel reaches, if there is one: a driver compiles no others, and they would get the blame.
std::vector<const CallExpr*> built_in_calls(const Program& program) {
  std::vector<const CallExpr*> calls;
  if (program.is_cpp()) {
    for (const auto& [function, own] : program.instances().functions)
      if (runs_on_device(function) && (function->isUsed() || !function->isInlined()))
        llvm::copy_if(own, std::back_inserter(calls), is_built_in_call);
    std::erase_if(calls, [&](const CallExpr* call) { return program.is_written(call->getDirectCallee()); });
    return calls;
  }
  llvm::SetVector<const FunctionDecl*> reached;
  const std::vector<const FunctionDecl*> functions = program.definitions();
  const bool has_kernel = llvm::any_of(functions, is_kernel);
  for (const FunctionDecl* function : functions) {
    if (!has_kernel || is_kernel(function)) reached.insert(function);
  }
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const auto* call : program.all_in<CallExpr>(reached[next]->getBody())) {
      if (call->getDirectCallee() == nullptr) continue;
      if (const FunctionDecl* helper = call->getDirectCallee()->getDefinition()) reached.insert(helper);
      if (is_built_in_call(call)) calls.push_back(call);
    }
  }
  return calls;
}

// An extension or a header may be what makes a call valid.
Rewrite replace_all_but_extensions(const Tokens& tokens, const std::vector<Index>& extensions,
                                   const Insertions& kernel) {
  if (kernel.empty()) return Rewrite::impossible();
  Rewrite rewrite;
  Index begin = 0;
  for (const Index extension : extensions) {
    rewrite.remove({begin, extension});
    begin = extension + 1;
  }
  return rewrite.replace({begin, tokens.size()}, kernel);
}

}  // namespace

// The whole file  ->  kernel void k(float a, global float *b) { *b = sin(a); b[1] = exp(a); }, or one function of these
void keep_built_ins(const Program& program, Changes& changes) {
  const Tokens& tokens = program.tokens();
  std::vector<Index> extensions;
  for (Index token = 0; token < tokens.size(); ++token) {
    if (tokens[token].starts_with("#pragma OPENCL EXTENSION") || tokens[token].starts_with("#include"))
      extensions.push_back(token);
  }
  std::map<std::string, BuiltinKernelWriter> sheets;  // by function; all of them under no name
  for (const CallExpr* call : built_in_calls(program)) {
    for (const std::string& name : {std::string(), call->getDirectCallee()->getName().str()})
      sheets.try_emplace(name, program).first->second.add(call);
  }
  for (const auto& [name, sheet] : sheets)
    changes.offer(Risk::high, replace_all_but_extensions(tokens, extensions, sheet.kernel()),
                  Change::Scheduling::probe);
}

}  // namespace clshrink::passes
