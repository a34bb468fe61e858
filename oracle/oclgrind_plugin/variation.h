// Finds how far a result moves when its operands move within their doubts, by running the instruction again.
#pragma once

#include "oracle/oclgrind_plugin/sites.h"

namespace clshrink::oracle::plugin {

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
