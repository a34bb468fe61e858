// What is known of each instruction before the run, and a view of one instruction as it has just run.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

#include <span>

#include "oracle/oclgrind_plugin/doubt.h"
#include "oracle/oclgrind_plugin/oclgrind_headers.h"
#include "oracle/oclgrind_plugin/precision.h"
#include "oracle/oclgrind_plugin/protocol.h"

namespace clshrink::oracle::plugin {

// Where a value's doubts lie among a work-item's registers: one for each lane.
struct Slot {
  std::uint32_t first = 0, lanes = 1;
  bool is_float = false;
};

struct Site {
  const llvm::Instruction* instruction = nullptr;
  std::uint32_t index = 0;
  Slot result;
  std::vector<Slot> operands;
  std::string built_in, overload;  // "clamp" and "Dv4_iii"
  Precision precision;
  // For a load or store, a number for its type and the struct that it lies in. 0 is for types that alias any other.
  std::uint8_t alias_type = 0;
  // Oclgrind splits a store to a vector into stores to its lanes. For such a store, the lanes of that vector.
  unsigned lanes_of_target = 0;
  bool has_open_order = false;  // a call of which two arguments may have side effects
  bool has_run = false;
};

class Sites {
 public:
  // Those of the kernel and of all that it may call.
  Sites(const llvm::Function& kernel, bool is_relaxed);

  const llvm::Function& kernel() const { return *sites_.front().instruction->getFunction(); }
  Site& of(const llvm::Instruction* instruction) { return sites_[indices_.find(instruction)->second]; }
  bool has(const llvm::Instruction* instruction) const { return indices_.count(instruction) > 0; }
  const std::vector<Site>& all() const { return sites_; }
  Slot slot_of(const llvm::Value* value);
  const std::vector<Doubt>& first_registers() const { return registers_; }

  // Whether an optimiser takes accesses with these alias types to be at different addresses.
  bool are_apart(std::uint8_t one, std::uint8_t other) const;

  Remark remark(std::string text, std::initializer_list<std::uint32_t> sites) const;
  std::vector<std::pair<Place, bool>> lines() const;

 private:
  void add(const llvm::Instruction& instruction, bool is_relaxed);

  std::vector<Site> sites_;
  llvm::DenseMap<const llvm::Instruction*, std::uint32_t> indices_;
  llvm::DenseMap<const llvm::Value*, Slot> slots_;
  std::vector<std::pair<const llvm::MDNode*, const llvm::MDNode*>> alias_types_{{}};  // the outer type and the number's
  std::vector<Doubt> registers_;
};

struct Step {
  const oclgrind::WorkItem& item;
  const Site& site;
  oclgrind::TypedValue result;
  Doubt* registers;

  std::span<Doubt> doubts(Slot slot) const { return {registers + slot.first, slot.lanes}; }
  std::span<Doubt> out() const { return doubts(site.result); }
  std::span<Doubt> in(unsigned operand) const { return doubts(site.operands[operand]); }
  oclgrind::TypedValue value(unsigned operand) const { return item.getOperand(site.instruction->getOperand(operand)); }

  // A scalar operand stands for every lane.
  unsigned lane_of(unsigned operand, unsigned lane) const { return site.operands[operand].lanes > lane ? lane : 0; }
  Doubt in(unsigned operand, unsigned lane) const { return in(operand)[lane_of(operand, lane)]; }
  double real(unsigned operand, unsigned lane) const { return value(operand).getFloat(lane_of(operand, lane)); }

  // The worst doubt in any lane of the operands from `first` up to `end`.
  Doubt worst(unsigned first = 0, std::size_t end = SIZE_MAX) const {
    Doubt found;
    for (unsigned operand = first; operand < std::min(end, site.operands.size()); ++operand)
      for (const Doubt& doubt : in(operand)) found = doubt.is_exact() ? found : worse(found, doubt);
    return found;
  }
  Doubt fresh(Why why, double error = unbounded) const { return error == 0 ? Doubt() : Doubt{error, site.index, why}; }
};

// Whether the first parameter in a mangled list is a signed integer, or a vector of them.
bool is_signed_overload(const std::string& overload);

// Null unless the value is a call of one of the program's own functions.
const llvm::Function* function_called_by(const llvm::Value* value);

}  // namespace clshrink::oracle::plugin
