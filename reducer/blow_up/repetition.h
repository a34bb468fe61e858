// Writes a unit many times over, in few tokens and with one knob for the count.
#pragma once

#include "reducer/blow_up/blow_up.h"

namespace clshrink {

// kernel void k(global int *p) { A; }  ->  #define X1 { A; } p++;
//                                          #define X4 X1 X1 X1 X1
//                                          #define X9 X4 X4 X1
//                                          #define COPIES X9
//                                          kernel void k(global int *p) { COPIES }
// Or, which is shorter, but a compiler may decline to unroll it:
//                                          #pragma unroll
//                                          for (int copy = 0; copy < COPIES; copy++) { A; p++; }
// Or by macros of short loops, which it does unroll, and which an option against unrolling still cures.
// Each line of the unit keeps its origin.
passes::Kernel repeat(const Scaled& scaled);

// Of the unit itself: a macro of a loop holds several.
long copies_in_all(const Scaled& scaled);
// With about as many in all. It has no copies if they are too few for that form.
Scaled in_form(Scaled scaled, Scaled::Form form);

// "COPIES", and "X9" or "9", unless the kernel has such names.
std::string knob_for(const passes::Kernel& kernel);
std::string setting_for(const Scaled& scaled, long copies);

// The smaller sizes that have a macro anyway, the largest first.
std::vector<long> sizes_below(long copies);

}  // namespace clshrink
