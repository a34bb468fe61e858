#pragma once

#include "oracle/capture_layer/sources.h"

namespace clshrink::oracle::capture {

// The first kernel that kernel.cl defines, or else "program". The name only makes a build's folder easy to recognise.
std::string first_kernel_name(const Sources& sources);

}  // namespace clshrink::oracle::capture
