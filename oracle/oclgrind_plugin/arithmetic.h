// The doubts of instructions and built-ins that only compute.
#pragma once

#include "oracle/oclgrind_plugin/findings.h"

namespace clshrink::oracle::plugin {

void follow_arithmetic(const Step& step, const Plan& plan);

// Reports the operations that the standard leaves undefined for their operands, and takes the value from their results.
void check_operands(const Step& step, const Plan& plan, Findings& findings);

// Instructions that only move lanes about.
// False if the instruction is of another kind.
bool follow_lanes(const Step& step, Findings& findings);

// The distance to the next number of this size in bytes, or a little more.
double ulp_of(double number, unsigned size);

// The doubt of a lane of an operand as arithmetic sees it. A device may flush a denormal to zero.
Doubt operand_doubt(const Step& step, unsigned operand, unsigned lane);

// Between two lanes of one type. Integers are compared modulo their range.
double distance_between(const oclgrind::TypedValue& one, const oclgrind::TypedValue& other, unsigned lane,
                        bool is_float);

// Sets the doubts of the result. With `mixes_lanes`, each lane of an operand may change each lane of the result.
void vary_operands(const Step& step, bool mixes_lanes);

// True while an instruction runs again, when its loads and stores are not the kernel's.
bool is_varying();

}  // namespace clshrink::oracle::plugin
