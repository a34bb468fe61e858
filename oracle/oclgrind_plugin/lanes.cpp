#include "oracle/oclgrind_plugin/arithmetic.h"

namespace clshrink::oracle::plugin {
namespace {

void follow_bit_cast(const Step& step) {
  const std::span<Doubt> in = step.in(0), out = step.out();
  const bool was_float = step.site.operands[0].is_float, is_float = step.site.result.is_float;
  for (std::size_t lane = 0; lane < out.size(); ++lane) {
    Doubt doubt;
    for (std::size_t at = lane * in.size() / out.size(); at * out.size() < (lane + 1) * in.size(); ++at)
      doubt = worse(doubt, in[at]);
    const bool holds_float = was_float || doubt.is_in_float;
    if (in.size() != out.size() || (is_float && !holds_float)) {
      doubt = doubt.scrambled();
    } else {
      doubt.is_in_float = holds_float && !is_float && !doubt.is_exact();
    }
    out[lane] = doubt;
  }
}

void follow_shuffle(const Step& step, const llvm::ShuffleVectorInst& shuffle) {
  const unsigned width = step.site.operands[0].lanes;
  for (unsigned lane = 0; lane < step.result.num; ++lane) {
    const int from = shuffle.getMaskValue(lane);
    step.out()[lane] = from < 0 ? step.fresh(Why::undefined_constant) : step.in(from / width, from % width);
  }
}

void follow_element(const Step& step, bool is_insertion, Findings& findings) {
  const unsigned index = is_insertion ? 2 : 1;
  const std::uint64_t lane = step.value(index).getUInt();
  if (lane >= step.in(0).size()) return findings.fault("an index outside a vector", {step.site.index});
  if (is_insertion) std::ranges::copy(step.in(0), step.out().begin());
  step.out()[is_insertion ? lane : 0] = is_insertion ? step.in(1, 0) : step.in(0, lane);
  if (!step.in(index, 0).is_exact()) std::ranges::fill(step.out(), step.in(index, 0).scrambled());
}

}  // namespace

bool follow_lanes(const Step& step, Findings& findings) {
  const llvm::Instruction* instruction = step.site.instruction;
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(instruction)) {
    follow_shuffle(step, *shuffle);
  } else if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction)) {
    std::ranges::copy(step.in(phi->getBasicBlockIndex(step.item.getPreviousBlock())), step.out().begin());
  } else if (llvm::isa<llvm::BitCastInst>(instruction)) {
    follow_bit_cast(step);
  } else if (llvm::isa<llvm::InsertElementInst, llvm::ExtractElementInst>(instruction)) {
    follow_element(step, llvm::isa<llvm::InsertElementInst>(instruction), findings);
  } else {
    return false;
  }
  return true;
}

}  // namespace clshrink::oracle::plugin
