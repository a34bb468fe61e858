// Cuts a blow-up down to a short unit, at a scale where a build takes a second or two.
#pragma once

#include "reducer/blow_up/blow_up.h"

namespace clshrink {

// Each kernel that showed the hot spot when repeated, from the largest to the smallest.
// If one of `functions` is unit enough, the search starts from it, and removes it and those before it from the list.
std::vector<Scaled> search_units(passes::Kernel kernel, std::vector<passes::Kernel>& functions, const BlowUp& blow_up);

}  // namespace clshrink
