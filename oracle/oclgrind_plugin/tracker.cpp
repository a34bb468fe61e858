#include "oracle/oclgrind_plugin/tracker.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/GlobalVariable.h>

#include "oracle/oclgrind_plugin/arithmetic.h"
#include "oracle/oclgrind_plugin/built_ins.h"
#include "oracle/oclgrind_plugin/images.h"

namespace clshrink::oracle::plugin {
namespace {

Access lane_of(const Access& whole, std::size_t lanes, std::size_t lane) {
  return {whole.memory, whole.address + lane * (whole.size / lanes), whole.size / lanes};
}

Access variable_at(const Step& step, std::size_t address) { return {step.item.getPrivateMemory(), address, 1}; }

// An optimiser may assume that a program never uses these. What lies in local or global memory, it cannot know.
bool is_known_to_be_unset(const Doubt& doubt) {
  return doubt.why == Why::unset_private || doubt.why == Why::undefined_constant;
}

// Two addresses in one buffer are the same distance apart on any device.
bool is_difference_of_pointers(const Step& step) {
  const llvm::Instruction* instruction = step.site.instruction;
  return instruction->getOpcode() == llvm::Instruction::Sub &&
         llvm::isa<llvm::PtrToIntInst>(instruction->getOperand(0)) &&
         llvm::isa<llvm::PtrToIntInst>(instruction->getOperand(1)) && std::abs(step.result.getSInt()) < INT32_MAX &&
         step.in(0, 0).why == Why::address && step.in(1, 0).why == Why::address;
}

}  // namespace

void Tracker::begin_group(const oclgrind::WorkGroup& group, const oclgrind::Kernel& kernel) {
  local_ = Contents({unbounded, 0, Why::unset_local});
  items_.assign(group.m_workItems.size(), {});
  for (const auto& [value, content] : kernel.m_values) {
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(value);
    if (variable == nullptr || !variable->getAlign() || variable->getAddressSpace() == oclgrind::AddrSpacePrivate)
      continue;
    const bool is_local = variable->getAddressSpace() == oclgrind::AddrSpaceLocal;
    const Access start{is_local ? group.getLocalMemory() : group.m_context->getGlobalMemory(),
                       is_local ? group.getLocalMemoryAddress(variable) : content.getPointer()};
    contents_of(start).buffer_of(start).alignment = variable->getAlign()->value();
  }
}

// What one work-item has stored on another path, the others may read after the barrier.
void Tracker::pass_barrier() {
  Doubt path;
  for (const Item& item : items_) path = worse(path, item.path);
  for (Item& item : items_) item.path = path;
}

void Tracker::end_group() {
  for (const Item& item : items_) {
    std::size_t numbers = 0;
    for (const Access& store : item.global_stores) numbers += (store.size + 3) / 4;
    most_stores_ = std::max(most_stores_, numbers);
  }
  // Another path may also overwrite what the work-item had stored before, but only in the buffers that it can reach.
  const std::set<std::size_t> reachable = arguments_.buffers_of(reach_.parameters());
  findings_.observations.stray_arguments = arguments_.in_buffers(reachable);
  for (const Item& item : items_) {
    if (item.path.is_exact()) continue;
    findings_.observations.stray_stores += most_stores_;
    for (const Access& store : item.global_stores)
      if (reachable.contains(store.buffer())) global_.worsen(store, item.path);
  }
}

Contents& Tracker::contents_of(const Access& access) {
  return access.is_private() ? item_->variables : access.is_global() ? global_ : local_;
}

void Tracker::note_group_access(const Access& access) {
  if (!access.is_store) return accesses_.assign(1, access);
  if (accesses_.empty()) return;
  contents_of(access).copy(access, contents_of(accesses_[0]), accesses_[0]);
  if (access.is_global()) items_[0].global_stores.push_back(access);
  accesses_.clear();
}

void Tracker::follow(const oclgrind::WorkItem& work_item, std::size_t index, const Site& site,
                     const oclgrind::TypedValue& result) {
  item_ = &items_[index];
  if (item_->registers.empty()) item_->registers = sites_.first_registers();
  const Step step{work_item, site, result, item_->registers.data()};
  if (site.has_open_order) findings_.unvouched("the order of a call's arguments", site.index);
  site.built_in.empty() ? follow_instruction(step) : follow_built_in(step);
  for (const Access& access : accesses_) {
    if (!access.is_store) continue;
    if (const char* taboo = contents_of(access).buffer_of(access).taboo) findings_.undefined(taboo, site.index);
    if (access.is_global()) item_->global_stores.push_back(access);
  }
  accesses_.clear();
  if (work_item.getState() == oclgrind::WorkItem::FINISHED) {
    item_->registers = std::vector<Doubt>();
    item_->variables = Contents();
  }
}

void Tracker::follow_instruction(const Step& step) {
  using llvm::Instruction;
  switch (step.site.instruction->getOpcode()) {
    case Instruction::Load:
      return load(step, step.in(0, 0));
    case Instruction::Store:
      return store(step, step.in(1, 0));
    case Instruction::Call:
      return enter_function(step);
    case Instruction::Alloca:
      return renew_variable(step, step.site.instruction);
    case Instruction::Br:
    case Instruction::Switch:
      return decide(step, step.in(0, 0), "decides a branch");
    case Instruction::Ret:
      if (step.site.operands.empty()) return;
      std::ranges::copy(step.in(0), step.doubts(sites_.of(step.item.getCurrentInstruction()).result).begin());
      return;
    case Instruction::GetElementPtr:
      step.out()[0] = step.worst().scrambled();
      return;
    case Instruction::PtrToInt:
      step.out()[0] = worse(step.in(0, 0), step.fresh(Why::address));
      return;
    case Instruction::SIToFP:
      mend_conversion(step);
      break;
    default:
      break;
  }
  if (is_difference_of_pointers(step)) {
    step.out()[0] = {};
  } else if (!follow_lanes(step, findings_)) {
    compute(step);
  }
}

void Tracker::follow_built_in(const Step& step) {
  const auto set_result = [&](Doubt doubt) { std::ranges::fill(step.out(), doubt); };
  if (!step.site.precision.is_vouched) findings_.unvouched("the precision of " + step.site.built_in, step.site.index);
  switch (step.site.precision.role) {
    case Role::harmless:
      return set_result(step.site.built_in == "printf" ? step.fresh(Why::bad_operand) : step.worst().scrambled());
    case Role::group_query:
      return set_result(plan_.has_free_group_size ? step.fresh(Why::group_size) : step.worst().scrambled());
    case Role::barrier:
      return decide(step, plan_.has_free_group_size ? step.fresh(Why::group_size) : step.worst(), "decides a fence");
    case Role::lifetime:
      return renew_variable(step, step.site.instruction->getOperand(1)->stripPointerCasts());
    case Role::assumption:
      if (step.value(0).getUInt() == 0) findings_.undefined("an assumption that is false", step.site.index);
      return;
    case Role::async_copy:
      return decide(step, step.worst(), "decides what is copied");
    case Role::copy:
      return copy(step);
    case Role::fill:
      decide(step, step.worst(), "decides an address");
      for (const Access& access : accesses_) {
        for (std::size_t at = 0, size = (access.offset() | access.size) % 4 == 0 ? 4 : 1; at < access.size; at += size)
          contents_of(access).store({access.memory, access.address + at, size}, false, {});
      }
      return;
    case Role::vector_load:
      return load(step, step.worst());
    case Role::vector_store:
      return store(step, step.worst(1));
    case Role::atomic:
      return update_atomically(step);
    case Role::image_read: {
      Doubt pixels;
      for (const Access& access : accesses_) pixels = worse(pixels, global_.load(access, false));
      return follow_image_read(step, pixels, findings_);
    }
    case Role::image_write:
      decide(step, worse(step.in(1, 0), worse(step.in(1, 1), step.in(1, 2))), "decides a pixel's coordinates");
      if (std::ranges::all_of(step.in(2), &Doubt::is_unset))
        findings_.misuse(step.in(2, 0), "is written to an image", step.site.index);
      if (!accesses_.empty()) follow_image_write(step, accesses_[0], global_);
      return;
    default:
      compute(step);
      store_second_results(step);
  }
}

// A variable is unset when its lifetime starts, and again when that ends.
void Tracker::renew_variable(const Step& step, const llvm::Value* variable) {
  const Access start = variable_at(step, step.item.getOperand(variable).getPointer());
  item_->variables.renew(start, step.fresh(Why::unset_private));
  Contents::Buffer& buffer = item_->variables.buffer_of(start);
  if (const auto* declared = llvm::dyn_cast<llvm::AllocaInst>(variable))
    buffer.alignment = declared->getAlign().value();
  if (step.site.built_in.starts_with("llvm.lifetime.end"))
    buffer.taboo = "a write to a variable whose lifetime has ended";
}

void Tracker::compute(const Step& step) {
  if (step.out().empty() || step.site.operands.empty()) return;
  follow_arithmetic(step, plan_);
  check_operands(step, plan_, findings_);
  for (unsigned operand = 0; operand < step.site.operands.size(); ++operand) {
    if (std::ranges::any_of(step.in(operand), is_known_to_be_unset))
      findings_.undefined("a computation with an unset value", step.site.index);
  }
}

// The second result of sincos, fract and their like changes only where the first one does.
void Tracker::store_second_results(const Step& step) {
  for (std::size_t lane = 0; lane < std::min(accesses_.size(), step.out().size()); ++lane) {
    const Doubt first = step.out()[lane], operand = worse(step.in(0, lane), first);
    const std::string& name = step.site.built_in;
    Doubt second = first.distance() > 0.25 || !first.is_bounded() ? first.scrambled() : Doubt();
    if (name == "sincos")
      second = worse(operand, step.fresh(Why::rounding, 8 * ulp_of(1, step.result.size)))
                   .with_error(step.in(0, lane).error + first.error +
                               step.site.precision.ulps * ulp_of(1, step.result.size));
    if (name == "remquo") second = step.fresh(Why::bad_operand);  // only its lowest bits are fixed
    contents_of(accesses_[lane]).store(accesses_[lane], name == "sincos" || name == "fract" || name == "modf", second);
  }
}

void Tracker::decide(const Step& step, Doubt doubt, const char* use) {
  if (doubt.is_exact()) return;
  if (doubt.is_unset()) return findings_.misuse(doubt, use, step.site.index);
  item_->path = worse(item_->path, doubt.scrambled());
  reach_.add_all_from(step.site.instruction);
  if (Remark& first = findings_.observations.free_path; first.text.empty()) first = findings_.cause_of(doubt);
}

void Tracker::load(const Step& step, Doubt address) {
  if (address.is_unset()) findings_.misuse(address, "decides an address", step.site.index);
  if (accesses_.empty()) return;
  const Access& whole = accesses_[0];
  Contents& contents = contents_of(whole);
  const std::span<Doubt> out = step.out();
  for (std::size_t lane = 0; lane < out.size(); ++lane) {
    out[lane] = address.is_exact() ? contents.load(lane_of(whole, out.size(), lane), step.site.result.is_float)
                                   : address.scrambled();
  }
  if (out.size() == 1 && out[0].why == Why::unset_private)
    findings_.undefined("a read of an unset variable", step.site.index);
  check_access(step, whole, out.size());
}

// Oclgrind aligns every variable generously, and knows nothing of the rules of aliasing.
void Tracker::check_access(const Step& step, const Access& whole, std::size_t lanes) {
  Contents& contents = contents_of(whole);
  auto* instruction = const_cast<llvm::Instruction*>(step.site.instruction);
  const std::size_t alignment =
      step.site.built_in.empty() ? llvm::getLoadStoreAlignment(instruction).value() : whole.size / lanes;
  if (alignment > contents.buffer_of(whole).alignment || whole.offset() % alignment != 0)
    findings_.undefined("an access through a pointer that may not be aligned for its type", step.site.index);
  if (step.site.alias_type != 0 && sites_.are_apart(step.site.alias_type, contents.alias_type_at(whole)))
    findings_.undefined("an access to memory that was written as another type, against the rules of aliasing",
                        step.site.index);
}

void Tracker::store(const Step& step, Doubt address) {
  decide(step, address, "decides an address");
  if (accesses_.empty()) return;
  const Access& whole = accesses_[0];
  const std::span<Doubt> in = step.in(0);
  check_access(step, whole, in.size());
  // Oclgrind splits the store of a vector that was put together from parts, and leaves the types off the pieces.
  // A vector with some unset lanes is everyday code.
  const bool is_a_piece = step.site.built_in.empty() && !step.site.instruction->hasMetadata(llvm::LLVMContext::MD_tbaa);
  if (in[0].is_unset() && !is_a_piece && std::ranges::all_of(in, &Doubt::is_unset)) {
    if (whole.is_global()) findings_.misuse(in[0], "is written to global memory", step.site.index);
    if (in.size() == 1 && is_known_to_be_unset(in[0])) findings_.undefined("a copy of an unset value", step.site.index);
  }
  const bool is_pointer = step.site.instruction->getOperand(0)->getType()->isPointerTy();
  for (std::size_t lane = 0; lane < in.size(); ++lane) {
    const Access access = lane_of(whole, in.size(), lane);
    Doubt doubt = is_pointer && whole.is_global() ? step.fresh(Why::address) : in[lane];
    if (step.site.operands[0].is_float && access.size == 2 && doubt.distance() > 0)
      doubt.error += ulp_of(step.real(0, lane), 2);
    contents_of(whole).store(access, step.site.operands[0].is_float, doubt, step.site.alias_type);
  }
  if (step.site.lanes_of_target != 3) return;
  if (const Access vector = vector_around(whole, step.item, step.site); vector.size > whole.size)
    contents_of(whole).store(lane_of(vector, 4, 3), false, step.fresh(Why::padding));
}

// Clang lists the fields of a struct that it copies. A device need not copy what lies between them.
void Tracker::copy(const Step& step) {
  decide(step, worse(step.in(0, 0), step.in(2, 0)), "decides an address");
  if (accesses_.size() != 2) return;
  const Access &from = accesses_[0], &to = accesses_[1];
  Contents& contents = contents_of(to);
  contents.copy(to, contents_of(from), from);
  if (step.in(1, 0).is_unset()) findings_.misuse(step.in(1, 0), "decides an address", step.site.index);
  if (!step.in(1, 0).is_exact()) contents.worsen(to, step.in(1, 0).scrambled());

  const llvm::MDNode* fields = step.site.instruction->getMetadata(llvm::LLVMContext::MD_tbaa_struct);
  if (fields == nullptr) return;
  const auto number = [&](unsigned at) {
    return at < fields->getNumOperands()
               ? llvm::mdconst::extract<llvm::ConstantInt>(fields->getOperand(at))->getZExtValue()
               : to.size;
  };
  for (std::size_t field = 0, end = 0; field <= fields->getNumOperands() && end < to.size; field += 3) {
    if (number(field) > end)
      contents.worsen({to.memory, to.address + end, number(field) - end}, step.fresh(Why::padding));
    end = std::max<std::size_t>(end, number(field) + number(field + 1));
  }
}

// The old value is free even for the first work-item here, since any other may come first on a device.
void Tracker::update_atomically(const Step& step) {
  decide(step, step.in(0, 0), "decides an address");
  if (accesses_.empty()) return;
  const Access& access = accesses_[0];
  Contents& contents = contents_of(access);
  const bool replaces = step.site.built_in.ends_with("_xchg");
  const Doubt before = contents.load(access, false).scrambled();
  Doubt after = worse(replaces ? Doubt() : before, step.worst(1).scrambled());
  if (after.is_unset() && access.is_global())
    findings_.misuse(after, "is part of an atomic operation", step.site.index);
  if (depends_on_order_) after = worse(after, step.fresh(Why::atomics));
  contents.store(access, false, after);
  if (access.is_global()) contents.worsen(access, {}, Mark::is_shared);
  step.out()[0] = worse(before, step.fresh(Why::atomics));
}

void Tracker::enter_function(const Step& step) {
  const llvm::Function* callee = llvm::cast<llvm::CallInst>(step.site.instruction)->getCalledFunction();
  for (const llvm::Argument& parameter : callee->args()) {
    const unsigned index = parameter.getArgNo();
    std::ranges::copy(step.in(index), step.doubts(sites_.slot_of(&parameter)).begin());
    if (std::ranges::any_of(step.in(index), is_known_to_be_unset))
      findings_.undefined("a call with an unset value", step.site.index);
    if (parameter.hasByValAttr()) {
      Access to = variable_at(step, step.item.getOperand(&parameter).getPointer());
      to.size = to.memory->getBuffer(to.address)->size;
      item_->variables.renew(to, {});
      const Access from = variable_at(step, step.value(index).getPointer());
      if (from.memory->isAddressValid(from.address, to.size)) item_->variables.copy(to, item_->variables, from);
    }
    // Two pointers into one buffer may keep the promise of restrict, but nothing here shows that they do.
    for (const llvm::Argument& other : callee->args()) {
      if (!parameter.hasNoAliasAttr() || parameter.hasStructRetAttr() || &other == &parameter ||
          !other.getType()->isPointerTy() ||
          other.getType()->getPointerAddressSpace() != parameter.getType()->getPointerAddressSpace())
        continue;
      const Access mine{step.item.getMemory(parameter.getType()->getPointerAddressSpace()),
                        step.value(index).getPointer(), 1};
      if (mine.memory->isAddressValid(mine.address) &&
          mine.buffer() == mine.memory->extractBuffer(step.value(other.getArgNo()).getPointer()))
        contents_of(mine).buffer_of(mine).taboo =
            "a write to memory that a restrict pointer shares with another parameter";
    }
  }
}

}  // namespace clshrink::oracle::plugin
