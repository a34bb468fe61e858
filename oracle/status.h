// Names for the numbers that builds end with.
#pragma once

#include <string>

namespace clshrink::oracle {

// "CL_OUT_OF_RESOURCES (-5)"
std::string status_name(int status);

// "SIGSEGV" for a signal on Linux, "exception 0xC0000005" on Windows.
std::string signal_name(int code);

}  // namespace clshrink::oracle
