// Sees through a wrapper such as nvcc_wrapper or mpicxx, which builds a .cpp file in a language that it does not name.
#pragma once

#include "reducer/engine/builds/build_spec.h"

namespace clshrink {

// Asks the compiler that the command runs, with one build for each command. Null if that is neither CUDA's nor HIP's.
const passes::Language* language_built_by(const oracle::Target& target);

}  // namespace clshrink
