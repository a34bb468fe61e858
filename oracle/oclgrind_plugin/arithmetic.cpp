#include "oracle/oclgrind_plugin/arithmetic.h"

#include <cfloat>

#include "oracle/oclgrind_plugin/precision.h"

namespace clshrink::oracle::plugin {
namespace {

using llvm::Instruction;

// A lane of a floating-point operand.
struct Real {
  Real(const Step& step, unsigned operand, unsigned lane)
      : value(step.real(operand, lane)), doubt(operand_doubt(step, operand, lane)), error(doubt.distance()) {}

  double value;
  Doubt doubt;
  double error;
};

// `inherited` is the worst doubt of the operands, and names the cause if there is one.
Doubt with_cause(const Step& step, const Doubt& inherited, double error) {
  if (!inherited.is_bounded()) return inherited.scrambled();
  return (inherited.distance() > 0 ? inherited : step.fresh(Why::rounding)).with_error(error);
}

double largest_of(unsigned size) { return size == sizeof(float) ? FLT_MAX : DBL_MAX; }
double least_normal_of(unsigned size) { return size == sizeof(float) ? FLT_MIN : DBL_MIN; }

// A device may fuse a product with a later sum, which skips the product's rounding.
// Relaxed maths may also reorder the factors, so that a huge one overflows or a vanished product comes back.
double error_of_product(const Real& a, const Real& b, unsigned size, const Plan& plan) {
  const double product = a.value * b.value;
  const double carried = std::abs(a.value) * b.error + std::abs(b.value) * a.error + a.error * b.error;
  if (std::abs(product) > largest_of(size)) return unbounded;
  if (plan.is_relaxed) {
    const double huge = size == sizeof(float) ? 0x1p42 : 0x1p341;  // three smaller factors cannot overflow
    if (std::max(std::abs(a.value), std::abs(b.value)) > huge) return unbounded;
    if (a.value != 0 && b.value != 0 && std::abs(product) < least_normal_of(size))
      return carried + least_normal_of(size);
  }
  const bool is_exact =
      size == sizeof(float) ? static_cast<float>(product) == product : std::fma(a.value, b.value, -product) == 0;
  return carried > 0 || !is_exact ? carried + ulp_of(product, size) : 0;
}

// Sums are rounded in one way only. But relaxed maths may reorder them, which moves the rounding to other terms.
double error_of_sum(double carried, double a, double b, double sum, unsigned size, const Plan& plan) {
  if (!plan.is_relaxed) return carried > 0 ? carried + ulp_of(sum, size) : 0;
  const double terms = std::abs(a) + std::abs(b);
  return terms > largest_of(size) ? unbounded : carried + ulp_of(terms, size);
}

double error_of_quotient(const Real& a, const Real& b, double quotient, unsigned size, const Plan& plan) {
  const double least = std::abs(b.value) - b.error;
  if (least <= 0 || (plan.is_relaxed && !is_relaxed_quotient_bounded(a.value, b.value, size))) return unbounded;
  return (a.error + std::abs(quotient) * b.error) / least + 3 * ulp_of(quotient, size);
}

// +, -, *, / and a * b + c. They are most of the work, so their errors come from formulas. False if a number is not
// finite, which the formulas do not cover. Relaxed maths promises nothing for such numbers.
bool follow_basic_operation(const Step& step, unsigned opcode, const Plan& plan) {
  const unsigned size = step.result.size;
  for (unsigned lane = 0; lane < step.result.num; ++lane) {
    const Real a(step, 0, lane), b(step, 1, lane);
    const double result = step.result.getFloat(lane);
    const bool overflows = std::isinf(result) && std::isfinite(a.value) && std::isfinite(b.value) && b.value != 0;
    const bool is_finite = std::isfinite(result) && std::isfinite(b.value);
    if (!is_finite && !overflows && !plan.is_relaxed) return false;
    Doubt inherited = worse(a.doubt, b.doubt);
    double error = 0;
    if (opcode == Instruction::FMul) {
      error = error_of_product(a, b, size, plan);
    } else if (opcode == Instruction::FDiv) {
      error = error_of_quotient(a, b, result, size, plan);
    } else if (opcode == Instruction::Call) {
      const Real c(step, 2, lane);
      inherited = worse(inherited, c.doubt);
      error =
          error_of_sum(error_of_product(a, b, size, plan) + c.error, a.value * b.value, c.value, result, size, plan);
    } else {
      error = error_of_sum(a.error + b.error, a.value, b.value, result, size, plan);
    }
    if (!is_finite) error = unbounded;  // in another order, or fused, it might be
    if (error == 0 && result == 0 && !inherited.is_exact()) error = sign_only;
    step.out()[lane] = with_cause(step, inherited, error);
  }
  return true;
}

// The answer is open if the two ranges meet.
void follow_comparison(const Step& step) {
  const auto* integers = llvm::dyn_cast<llvm::ICmpInst>(step.site.instruction);
  for (unsigned lane = 0; lane < step.result.num; ++lane) {
    const Doubt a = operand_doubt(step, 0, lane), b = operand_doubt(step, 1, lane), worst = worse(a, b);
    const double reach = a.distance() + b.distance();
    bool is_open = false;
    if (reach > 0 && integers == nullptr) is_open = std::abs(step.real(0, lane) - step.real(1, lane)) <= reach;
    if (reach > 0 && integers != nullptr) {
      is_open = distance_between(step.value(0), step.value(1), lane, false) <= reach;
      const std::uint64_t largest = UINT64_MAX >> (64 - 8 * step.value(0).size);
      for (const unsigned operand : {0, 1}) {  // or if one of them may wrap around
        const std::uint64_t place =
            (step.value(operand).getUInt(lane) + (integers->isSigned() ? largest / 2 + 1 : 0)) & largest;
        is_open |= !integers->isEquality() &&
                   static_cast<double>(std::min(place, largest - place)) < (operand == 0 ? a : b).distance();
      }
    }
    step.out()[lane] = worst.is_bounded() ? worst.with_error(is_open ? 1 : 0) : worst.scrambled();
  }
}

void follow_choice(const Step& step, unsigned condition, unsigned if_true, unsigned if_false) {
  const bool tests_sign = step.site.precision.role == Role::choice && step.result.num > 1;
  for (unsigned lane = 0; lane < step.result.num; ++lane) {
    const std::int64_t test = step.value(condition).getSInt(step.lane_of(condition, lane));
    const Doubt open = step.in(condition, lane), either = worse(step.in(if_true, lane), step.in(if_false, lane));
    if (open.is_exact()) {
      step.out()[lane] = step.in((tests_sign ? test < 0 : test != 0) ? if_true : if_false, lane);
    } else if (open.is_unset() || either.is_in_float || !either.is_bounded()) {
      step.out()[lane] = worse(open, either).scrambled();
    } else {
      const double gap = distance_between(step.value(if_true), step.value(if_false), lane, step.site.result.is_float);
      step.out()[lane] = open.with_error(gap + either.error);
    }
  }
}

// Clang turns ?: on vectors into masks, so a mask of all zeros or all ones must act as a choice.
Doubt doubt_of_integer_lane(const Step& step, unsigned opcode, unsigned lane) {
  const Doubt a = operand_doubt(step, 0, lane), b = operand_doubt(step, 1, lane), worst = worse(a, b);
  if (worst.is_exact()) return worst;
  const auto number = [&](unsigned operand) { return static_cast<double>(step.value(operand).getSInt(lane)); };
  if (opcode == Instruction::Add || opcode == Instruction::Sub) return worst.with_error(a.error + b.error);
  if (opcode == Instruction::Mul)
    return worst.with_error(std::abs(number(0)) * b.error + std::abs(number(1)) * a.error + a.error * b.error);
  if (opcode == Instruction::Shl && b.is_exact()) return a.with_error(a.error * std::exp2(number(1)));
  for (const unsigned mask : {0, 1}) {
    if (!step.in(mask, lane).is_exact()) continue;
    const double keeps = opcode == Instruction::And ? -1 : 0;
    if (opcode == Instruction::And && number(mask) == 0) return {};
    if (Instruction::isBitwiseLogicOp(opcode) && number(mask) == keeps) return step.in(1 - mask, lane);
  }
  return worst.scrambled();
}

double largest_lane(const Step& step, unsigned operand) {
  double size = 0;
  for (unsigned lane = 0; lane < step.site.operands[operand].lanes; ++lane)
    size = std::max(size, std::abs(step.real(operand, lane)));
  return size;
}

// These built-ins are formulas, and a device need not keep their terms from overflowing or vanishing.
bool has_terms_out_of_range(const Step& step, unsigned lane) {
  const bool is_geometric = step.site.precision.role == Role::geometric;
  if (!is_geometric && step.site.built_in != "mix" && step.site.built_in != "smoothstep") return false;
  const double limit = largest_safe_factor(step.result.size);
  for (unsigned operand = 0; operand < step.site.operands.size(); ++operand) {
    const double size = is_geometric ? largest_lane(step, operand) : std::abs(step.real(operand, lane));
    if (size > limit || (is_geometric && size > 0 && size < 1 / limit)) return true;
  }
  return false;
}

double number_in(const Step& step, unsigned operand, unsigned lane) {
  if (operand >= step.site.operands.size()) return 0;
  if (!step.site.operands[operand].is_float)
    return static_cast<double>(step.value(operand).getSInt(step.lane_of(operand, lane)));
  return step.site.precision.role == Role::geometric ? largest_lane(step, operand) : step.real(operand, lane);
}

// What an inexact built-in may add to the errors of its operands.
double own_error(const Step& step, unsigned lane) {
  const Precision& precision = step.site.precision;
  const Call call{number_in(step, 0, lane), number_in(step, 1, lane), step.result.getFloat(lane)};
  // Only the built-ins of full precision must keep the rules for infinities and NaNs.
  const bool is_loose = precision.ulps > 1000;
  if (!std::isfinite(call.x) || !std::isfinite(call.y) || !std::isfinite(call.result))
    return is_loose ? unbounded : precision.ulps * ulp_of(call.result, step.result.size);
  const double error = precision.ulps * ulp_of(call.result, step.result.size) +
                       (precision.further_error != nullptr ? precision.further_error(call) : 0);
  return std::abs(call.result) + error > largest_of(step.result.size) ? unbounded : error;  // it may overflow
}

// Whether the ends of an operand's range may miss what happens between them.
bool is_beyond_variation(const Step& step, unsigned lane) {
  const Role role = step.site.precision.role;
  if (role != Role::periodic && role != Role::with_pole && role != Role::remainder) return false;
  const double moved = step.in(0, lane).distance();
  if (role == Role::periodic) return moved > 0.1;
  if (role == Role::remainder)
    return moved + step.in(1, lane).distance() * std::abs(step.real(0, lane) / step.real(1, lane)) >
           std::abs(step.real(1, lane)) / 8;
  if (step.site.built_in.find("tan") != std::string::npos && moved > 0.1) return true;
  return step.out()[lane].distance() > std::max(1.0, std::abs(step.result.getFloat(lane)) / 4);
}

void follow_function(const Step& step) {
  const Precision& precision = step.site.precision;
  vary_operands(step, precision.role == Role::geometric);
  for (unsigned lane = 0; step.site.result.is_float && lane < step.result.num; ++lane) {
    Doubt& doubt = step.out()[lane];
    double error = doubt.error;
    if (precision.ulps > 0) {
      error += own_error(step, lane);
    } else if (doubt.distance() > 0) {
      error += ulp_of(step.result.getFloat(lane), step.result.size);
    }
    if (has_terms_out_of_range(step, lane) || is_beyond_variation(step, lane)) error = unbounded;
    doubt = with_cause(step, doubt, error);
  }
}

void scramble(const Step& step) { std::ranges::fill(step.out(), step.worst().scrambled()); }

void follow_built_in(const Step& step, const Plan& plan) {
  const Role role = step.site.precision.role;
  if (role == Role::choice) return follow_choice(step, 2, 1, 0);
  if (role == Role::comparison) return follow_comparison(step);
  if (role == Role::scrambling) return scramble(step);
  if (role == Role::product_sum && follow_basic_operation(step, Instruction::Call, plan)) return;
  if (!step.site.result.is_float && !step.site.operands[0].is_float && step.worst().is_exact()) return scramble(step);
  follow_function(step);
}

void follow_instruction(const Step& step, const Plan& plan) {
  const unsigned opcode = step.site.instruction->getOpcode();
  const bool has_floats = step.site.result.is_float || step.site.operands[0].is_float;
  if (!has_floats && step.worst().is_exact()) return scramble(step);
  switch (opcode) {
    case Instruction::FAdd:
    case Instruction::FSub:
    case Instruction::FMul:
    case Instruction::FDiv:
      if (!follow_basic_operation(step, opcode, plan)) follow_function(step);
      return;
    case Instruction::FCmp:
    case Instruction::ICmp:
      return follow_comparison(step);
    case Instruction::Select:
      return follow_choice(step, 0, 1, 2);
    case Instruction::SDiv:
    case Instruction::UDiv:
    case Instruction::AShr:
    case Instruction::LShr:
      return step.worst(1).is_exact() ? follow_function(step) : scramble(step);
    case Instruction::Trunc:
    case Instruction::FNeg:
      for (unsigned lane = 0; lane < step.result.num; ++lane) step.out()[lane] = operand_doubt(step, 0, lane);
      return;
    default:
      break;
  }
  if (step.site.instruction->isBinaryOp() && !has_floats) {
    for (unsigned lane = 0; lane < step.result.num; ++lane)
      step.out()[lane] = doubt_of_integer_lane(step, opcode, lane);
  } else if (!step.site.instruction->isCast() || opcode == Instruction::IntToPtr) {
    scramble(step);
  } else if (step.site.instruction->getOperand(0)->getType()->isIntOrIntVectorTy(1)) {
    std::ranges::copy(step.in(0), step.out().begin());
  } else {
    follow_function(step);
  }
}

}  // namespace

void follow_arithmetic(const Step& step, const Plan& plan) {
  step.site.built_in.empty() ? follow_instruction(step, plan) : follow_built_in(step, plan);
  if (!step.site.result.is_float) return;
  const std::string& name = step.site.built_in;
  const bool picks_a_zero = name.find("min") != name.npos || name.find("max") != name.npos || name == "clamp";
  for (unsigned lane = 0; lane < step.result.num; ++lane) {
    const double result = step.result.getFloat(lane);
    if (std::isnan(result) || (result == 0 && (picks_a_zero || plan.ignores_sign_of_zero)))
      step.out()[lane] = worse(step.out()[lane], step.fresh(Why::rounding, sign_only));
  }
}

}  // namespace clshrink::oracle::plugin
