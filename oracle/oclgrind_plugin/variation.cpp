// Finds how far a result moves when its operands move within their doubts, by running the instruction again.
#include <cfloat>

#include "oracle/oclgrind_plugin/arithmetic.h"

namespace clshrink::oracle::plugin {
namespace {

using oclgrind::TypedValue;

constexpr std::size_t largest_value = 16 * sizeof(double);
bool runs_again = false;

// A copy of a value, for as long as the original is changed.
struct Spare {
  explicit Spare(const TypedValue& original) : value{original.size, original.num, bytes} {
    std::memcpy(bytes, original.data, std::size_t{original.size} * original.num);
  }
  Spare(const Spare&) = delete;

  alignas(double) unsigned char bytes[largest_value];
  TypedValue value;
};

void run_again(const Step& step, TypedValue& result) {
  runs_again = true;
  const_cast<oclgrind::WorkItem&>(step.item).dispatch(step.site.instruction, result);
  runs_again = false;
}

void shift(TypedValue& value, unsigned lane, bool is_float, double error, int direction) {
  if (!is_float) return value.setUInt(value.getUInt(lane) + direction * std::llround(std::ceil(error)), lane);
  const double number = value.getFloat(lane);
  value.setFloat(error == sign_only || std::isnan(number) ? -number : number + direction * error, lane);
}

// Moves the lanes from `first` up to `end` of one operand, down and then up, and adds the larger change of each lane
// of the result to its error.
void vary(const Step& step, unsigned operand, unsigned first, unsigned end, std::span<double> errors) {
  double moves[16] = {}, changes[16] = {};
  for (unsigned lane = first; lane < end; ++lane) {
    if (const Doubt doubt = operand_doubt(step, operand, lane); doubt.is_bounded()) moves[lane] = doubt.error;
  }
  if (std::ranges::max(moves) == 0) return;
  TypedValue value = step.value(operand);
  const Spare original(value);
  for (const int direction : {-1, 1}) {
    for (unsigned lane = first; lane < end; ++lane)
      if (moves[lane] > 0) shift(value, lane, step.site.operands[operand].is_float, moves[lane], direction);
    Spare other(step.result);
    run_again(step, other.value);
    std::memcpy(value.data, original.bytes, std::size_t{value.size} * value.num);
    for (unsigned lane = 0; lane < errors.size(); ++lane)
      changes[lane] =
          std::max(changes[lane], distance_between(step.result, other.value, lane, step.site.result.is_float));
  }
  for (unsigned lane = 0; lane < errors.size(); ++lane)
    errors[lane] = std::max(errors[lane], changes[lane]) > sign_only ? errors[lane] + changes[lane]
                                                                     : std::max(errors[lane], changes[lane]);
}

}  // namespace

double ulp_of(double number, unsigned size) {
  if (!std::isfinite(number)) return 0;
  return std::abs(number) * (size == sizeof(double) ? DBL_EPSILON : size == sizeof(float) ? FLT_EPSILON : 0x1p-10);
}

Doubt operand_doubt(const Step& step, unsigned operand, unsigned lane) {
  const Doubt doubt = step.in(operand, lane);
  if (!step.site.operands[operand].is_float) {
    if (doubt.is_exact()) return doubt;
    const double quarter_of_range = std::ldexp(1, 8 * static_cast<int>(step.value(operand).size) - 2);
    return doubt.is_in_float || doubt.error >= quarter_of_range ? doubt.scrambled() : doubt;
  }
  const TypedValue value = step.value(operand);
  const double size = std::abs(value.getFloat(step.lane_of(operand, lane)));
  const bool is_denormal = size > 0 && size < (value.size == sizeof(float) ? FLT_MIN : DBL_MIN);
  return is_denormal ? worse(doubt, step.fresh(Why::rounding, std::max(size, 2 * sign_only))) : doubt;
}

double distance_between(const TypedValue& one, const TypedValue& other, unsigned lane, bool is_float) {
  if (one.getUInt(lane) == other.getUInt(lane)) return 0;
  if (!is_float) {
    const std::uint64_t mask = UINT64_MAX >> (64 - 8 * one.size), up = one.getUInt(lane) - other.getUInt(lane);
    return static_cast<double>(std::min(up & mask, -up & mask));
  }
  const double first = one.getFloat(lane), second = other.getFloat(lane);
  if (first == second || (std::isnan(first) && std::isnan(second))) return sign_only;
  return std::isfinite(first - second) ? std::abs(first - second) : unbounded;
}

void vary_operands(const Step& step, bool mixes_lanes) {
  const std::span<Doubt> out = step.out();
  double errors[16] = {};
  std::ranges::fill(out, Doubt());
  bool has_pointer = false;
  for (unsigned operand = 0; operand < step.site.operands.size(); ++operand) {
    const unsigned lanes = step.site.operands[operand].lanes;
    has_pointer |= step.site.instruction->getOperand(operand)->getType()->isPointerTy();
    for (unsigned lane = 0; lane < std::max<std::size_t>(lanes, out.size()); ++lane) {
      const Doubt doubt = operand_doubt(step, operand, lane);
      for (Doubt& changed : mixes_lanes ? out : out.subspan(lane, 1)) changed = worse(changed, doubt);
    }
    for (unsigned lane = 0, width = mixes_lanes ? 1 : lanes; lane < lanes; lane += width)
      vary(step, operand, lane, lane + width, {errors, out.size()});
  }
  for (unsigned lane = 0; lane < out.size(); ++lane)
    if (out[lane].is_bounded()) out[lane] = out[lane].with_error(errors[lane]);
  // A built-in such as sincos has stored a second result each time.
  if (Spare again(step.result); has_pointer) run_again(step, again.value);
}

bool is_varying() { return runs_again; }

}  // namespace clshrink::oracle::plugin
