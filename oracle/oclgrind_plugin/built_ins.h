// Replacements for the built-ins that Oclgrind 21.10 computes wrongly or lacks.
#pragma once

#include "oracle/oclgrind_plugin/sites.h"

namespace clshrink::oracle::plugin {

using Wide = __int128;

// Before any kernel is created.
void replace_built_ins();

// Oclgrind rounds a long twice on its way to a float.
void mend_conversion(const Step& step);

// The least and the largest integer of `size` bytes.
std::pair<Wide, Wide> range_of(unsigned size, bool is_signed);
Wide integer_in(const oclgrind::TypedValue& value, unsigned lane, bool is_signed);
// To a whole number, in the direction that a conversion has in its name.
long double rounded_as(const std::string& conversion, long double number);

}  // namespace clshrink::oracle::plugin
