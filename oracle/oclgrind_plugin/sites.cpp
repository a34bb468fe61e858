#include "oracle/oclgrind_plugin/sites.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

namespace clshrink::oracle::plugin {
namespace {

constexpr unsigned most_lanes = 16;

void add_place(const llvm::Instruction& instruction, std::vector<Place>& places) {
  if (const llvm::DILocation* location = instruction.getDebugLoc(); location != nullptr && location->getLine() > 0)
    places.push_back({location->getFilename().str(), location->getLine()});
}

// _Z5clampDv4_iii
void set_names(const std::string& symbol, Site& site) {
  site.built_in = symbol;
  if (!symbol.starts_with("_Z")) return;
  std::size_t digits = 0;
  const std::size_t length = std::stoul(symbol.substr(2), &digits);
  site.built_in = symbol.substr(2 + digits, length);
  site.overload = symbol.substr(2 + digits + length);
}

bool holds_type(const llvm::MDNode* outer, const llvm::MDNode* inner) {
  return outer == inner || llvm::any_of(outer->operands(), [&](const llvm::MDOperand& operand) {
           const auto* member = llvm::dyn_cast<llvm::MDNode>(operand);
           return member != nullptr && holds_type(member, inner);
         });
}

// Whether an expression calls one of the kernel's functions with a pointer, or makes an atomic operation.
bool may_have_side_effect(const llvm::Value* value) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (instruction == nullptr || llvm::isa<llvm::PHINode>(instruction)) return false;
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(instruction);
      call != nullptr && call->getCalledFunction() != nullptr) {
    const llvm::Function& callee = *call->getCalledFunction();
    const auto is_pointer = [](const llvm::Argument& parameter) { return parameter.getType()->isPointerTy(); };
    if (callee.isDeclaration() ? callee.getName().contains("atom") : llvm::any_of(callee.args(), is_pointer))
      return true;
  }
  return llvm::any_of(instruction->operand_values(), may_have_side_effect);
}

// Clang stores a vector of three lanes through a pointer to one of four.
unsigned lanes_of_target(const llvm::StoreInst& store) {
  const auto* lane = llvm::dyn_cast<llvm::GetElementPtrInst>(store.getPointerOperand());
  if (lane == nullptr || lane->getNumIndices() < 2) return 0;
  const std::vector<llvm::Value*> path(lane->idx_begin(), lane->idx_end() - 1);
  const llvm::Type* type = llvm::GetElementPtrInst::getIndexedType(lane->getSourceElementType(), path);
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  if (vector == nullptr) return 0;
  const auto* cast = llvm::dyn_cast<llvm::BitCastInst>(lane->getPointerOperand());
  if (cast != nullptr && cast->getSrcTy()->getNumContainedTypes() > 0) {
    const auto* before = llvm::dyn_cast<llvm::FixedVectorType>(cast->getSrcTy()->getContainedType(0));
    if (before != nullptr && before->getNumElements() == 3 && vector->getNumElements() == 4) return 3;
  }
  return vector->getNumElements();
}

}  // namespace

// The first registers are never written, and serve all constants.
Sites::Sites(const llvm::Function& kernel, bool is_relaxed) : registers_(most_lanes) {
  std::vector<const llvm::Function*> functions{&kernel};
  for (std::size_t next = 0; next < functions.size(); ++next) {
    for (const llvm::Argument& parameter : functions[next]->args()) slot_of(&parameter);
    for (const llvm::Instruction& instruction : llvm::instructions(functions[next])) {
      add(instruction, is_relaxed);
      const llvm::Function* callee = function_called_by(&instruction);
      if (callee != nullptr && !llvm::is_contained(functions, callee)) functions.push_back(callee);
    }
  }
}

void Sites::add(const llvm::Instruction& instruction, bool is_relaxed) {
  const auto index = static_cast<std::uint32_t>(sites_.size());
  indices_[&instruction] = index;
  Site& site = sites_.emplace_back(Site{&instruction, index, slot_of(&instruction)});
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  for (const llvm::Use& operand : call != nullptr ? call->args() : instruction.operands())
    site.operands.push_back(slot_of(operand.get()));
  if (call != nullptr && call->getCalledFunction() != nullptr && call->getCalledFunction()->isDeclaration()) {
    set_names(call->getCalledFunction()->getName().str(), site);
    site.precision = precision_of(site.built_in, call->getType()->getScalarType()->isDoubleTy(), is_relaxed);
  }
  site.has_open_order =
      call != nullptr && call->arg_size() > 1 && llvm::count_if(call->args(), may_have_side_effect) > 1;
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) site.lanes_of_target = lanes_of_target(*store);

  const llvm::MDNode* tag = instruction.getMetadata(llvm::LLVMContext::MD_tbaa);
  if (tag == nullptr) return;
  const std::pair types(llvm::cast<llvm::MDNode>(tag->getOperand(0)), llvm::cast<llvm::MDNode>(tag->getOperand(1)));
  if (llvm::cast<llvm::MDString>(types.second->getOperand(0))->getString() == "omnipotent char") return;
  const auto known = llvm::find(alias_types_, decltype(alias_types_)::value_type(types)) - alias_types_.begin();
  if (known == std::ssize(alias_types_)) alias_types_.emplace_back(types);
  site.alias_type = known <= UINT8_MAX ? known : 0;
}

bool Sites::are_apart(std::uint8_t one, std::uint8_t other) const {
  if (one == 0 || other == 0 || one == other) return false;
  const auto &a = alias_types_[one], &b = alias_types_[other];
  return a.second != b.second || (!holds_type(a.first, b.first) && !holds_type(b.first, a.first));
}

Slot Sites::slot_of(const llvm::Value* value) {
  if (const auto known = slots_.find(value); known != slots_.end()) return known->second;
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  Slot slot{0, vector != nullptr ? vector->getNumElements() : 1, value->getType()->isFPOrFPVectorTy()};
  if (value->getType()->isVoidTy()) slot.lanes = 0;
  const auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  const bool has_holes =
      constant != nullptr && (llvm::isa<llvm::UndefValue>(constant) || constant->containsUndefOrPoisonElement());
  if (has_holes || llvm::isa<llvm::Instruction, llvm::Argument>(value) || slot.lanes > most_lanes) {
    slot.first = static_cast<std::uint32_t>(registers_.size());
    for (unsigned lane = 0; lane < slot.lanes; ++lane) {
      const bool is_hole =
          has_holes && (vector == nullptr || llvm::isa<llvm::UndefValue>(constant->getAggregateElement(lane)));
      const auto user = static_cast<std::uint32_t>(sites_.size() - 1);
      registers_.push_back(is_hole ? Doubt{unbounded, user, Why::undefined_constant} : Doubt());
    }
  }
  return slots_[value] = slot;
}

Remark Sites::remark(std::string text, std::initializer_list<std::uint32_t> sites) const {
  Remark remark{std::move(text)};
  for (const std::uint32_t site : sites)
    if (site < sites_.size()) add_place(*sites_[site].instruction, remark.places);
  return remark;
}

std::vector<std::pair<Place, bool>> Sites::lines() const {
  std::map<Place, bool> lines;
  for (const Site& site : sites_)
    for (const Place& place : remark("", {site.index}).places) lines[place] |= site.has_run;
  return {lines.begin(), lines.end()};
}

bool is_signed_overload(const std::string& overload) {
  const char type = overload[overload.starts_with("Dv") ? overload.find('_') + 1 : 0];
  return std::string_view("casil").find(type) != std::string_view::npos;
}

const llvm::Function* function_called_by(const llvm::Value* value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(value);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && !callee->isDeclaration() ? callee : nullptr;
}

}  // namespace clshrink::oracle::plugin
