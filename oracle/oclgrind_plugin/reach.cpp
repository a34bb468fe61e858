#include "oracle/oclgrind_plugin/reach.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace clshrink::oracle::plugin {
namespace {

// Those of the program's other kernels are left out.
std::vector<const llvm::CallInst*> calls_of(const llvm::Function* function, const Sites& sites) {
  std::vector<const llvm::CallInst*> calls;
  for (const llvm::User* user : function->users()) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call != nullptr && sites.has(call)) calls.push_back(call);
  }
  return calls;
}

// A variable whose address is never taken, so that it holds only what is assigned to it.
bool is_plain_variable(const llvm::Value* address) {
  const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(address);
  return variable != nullptr && llvm::isAllocaPromotable(variable);
}

bool may_point_into_buffer(const llvm::Value* value) {
  if (!value->getType()->isPointerTy()) return false;
  const unsigned space = value->getType()->getPointerAddressSpace();
  return space != oclgrind::AddrSpacePrivate && space != oclgrind::AddrSpaceLocal;
}

}  // namespace

void Reach::add_all_from(const llvm::Instruction* start) {
  if (!starts_.insert(start).second) return;
  add_until_return(start);
  for (const llvm::CallInst* call : calls_of(start->getFunction(), sites_)) add_all_from(call->getNextNode());
}

void Reach::add_until_return(const llvm::Instruction* start) {
  for (std::vector pending{start}; !pending.empty();) {
    const llvm::Instruction* next = pending.back();
    pending.pop_back();
    if (!instructions_.insert(next).second) continue;
    add_write_of(sites_.of(next));
    if (const llvm::Function* callee = function_called_by(next)) pending.push_back(&callee->front().front());
    if (!next->isTerminator()) {
      pending.push_back(next->getNextNode());
    } else {
      for (const llvm::BasicBlock* block : llvm::successors(next)) pending.push_back(&block->front());
    }
  }
}

// A built-in writes through its first pointer, unless it is known only to read.
void Reach::add_write_of(const Site& site) {
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(site.instruction))
    return add_origins_of(store->getPointerOperand());
  const Role role = site.precision.role;
  if (role == Role::none || role == Role::harmless || role == Role::vector_load || role == Role::image_read) return;
  const auto operands = llvm::cast<llvm::CallInst>(site.instruction)->args();
  const auto pointer = llvm::find_if(operands, [](const llvm::Use& use) { return use->getType()->isPointerTy(); });
  if (pointer != operands.end()) add_origins_of(*pointer);
}

void Reach::add_origins_of(const llvm::Value* pointer) {
  if (!may_point_into_buffer(pointer) || !pointers_.insert(pointer).second) return;
  llvm::SmallVector<const llvm::Value*> origins;
  llvm::getUnderlyingObjects(pointer, origins, nullptr, 0);
  for (const llvm::Value* origin : origins) {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(origin);
    if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(origin)) {
      if (parameter->getParent() == &sites_.kernel()) parameters_.insert(parameter->getArgNo());
      for (const llvm::CallInst* call : calls_of(parameter->getParent(), sites_))
        add_origins_of(call->getArgOperand(parameter->getArgNo()));
    } else if (load != nullptr && is_plain_variable(load->getPointerOperand())) {
      for (const llvm::User* user : load->getPointerOperand()->users())
        if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(user)) add_origins_of(store->getValueOperand());
    } else if (const llvm::Function* callee = function_called_by(origin)) {
      for (const llvm::Instruction& instruction : llvm::instructions(callee))
        if (llvm::isa<llvm::ReturnInst>(instruction)) add_origins_of(instruction.getOperand(0));
    } else if (!llvm::isa<llvm::Constant, llvm::AllocaInst>(origin)) {
      add_pointers_in_memory();
    }
  }
}

// A pointer that comes from a struct, an array or an integer may be any that the kernel puts into one.
void Reach::add_pointers_in_memory() {
  if (std::exchange(has_pointers_in_memory_, true)) return;
  for (const Site& site : sites_.all()) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(site.instruction);
    if (store != nullptr ? !is_plain_variable(store->getPointerOperand())
                         : llvm::isa<llvm::PtrToIntInst>(site.instruction))
      add_origins_of(site.instruction->getOperand(0));
  }
}

}  // namespace clshrink::oracle::plugin
