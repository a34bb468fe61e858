// Names for the numbers that builds end with.
#pragma once

#include <string>

namespace clshrink::oracle {

// "CL_OUT_OF_RESOURCES (-5)"
std::string status_name(int status);

// "SIGSEGV" for a signal on Linux, "exception 0xC0000005" on Windows.
std::string signal_name(int code);

// "exited with status 1" or "was ended by SIGSEGV", for a status from waitpid().
std::string how_it_ended(int wait_status);

}  // namespace clshrink::oracle
