// A vendor's driver that fails on demand, loaded by the real ICD loader. It is the only device, named "Fake GPU".
//
// FAKE_CL holds rules, separated by ';'. A rule is a fault and its conditions, and the first rule that fits applies:
//   FAKE_CL='crash words=barrier,fold; out-of-memory tokens=300 rate=0.5'
//
// Faults of a build:
//   out-of-memory   -11 with "fcl build 1 succeeded. ... Error: out of memory."
//   internal-error  -11 with "... Error: Internal Error."
//   log             -11 with FAKE_CL_LOG as the log, which may be empty
//   crash, overflow, assert, exit, trapped     SIGSEGV; a stack overflow; an assertion; exit(0); a SIGSEGV it survives
//   hang, flood     sleeps for ever; prints for ever
//   spin, hog       uses CPU; memory. With amount=N it is N ms; N kB for each token, and the build then succeeds
//   fork            leaves a sleeping process in a session of its own, logs "forked PID", and succeeds
//   leak            keeps amount=N kB, and succeeds
// Other faults:
//   link            clLinkProgram fails, so the kernel builds in one step but not in two
//   enqueue         clEnqueueNDRangeKernel gives CL_OUT_OF_RESOURCES
//   event           the launch fails, and only its event's status says so
//   rival-hides-platform, rival-hides-device    with that library loaded, there is none
//   context                 clCreateContext gives CL_OUT_OF_HOST_MEMORY. It also does, with no rule, in a process that
//   has
//                   loaded rival_library(), or anything else that defines `fake_rival_product`
//   stall, gone     clCreateContext sleeps for ever; there is no device
// Conditions, all of which must hold:
//   words=A,B       the source has each of these tokens           without=A,B  it has none of these
//   tokens=N        it has more than N tokens                     returns=N    some function has more than N returns
//   cure=OPTION     the build options lack this one               file=PATH    this file exists
//   after=N         this process has made at least N builds before
//   rate=R seed=S   in this share of builds. The draws repeat for a seed if counter=PATH names a file that the driver
//                   can write, which takes --no-sandbox. Without it they differ in every run.
#pragma once

#include <map>
#include <string>

#include "test/support/fixtures.h"

namespace clshrink::test {

// The environment in which the fake driver is the only one.
inline std::map<std::string, std::string> fake_driver(const std::string& rules = "") {
  return {{"OCL_ICD_VENDORS", in_build("fake-vendors")}, {"OCL_ICD_FILENAMES", ""}, {"FAKE_CL", rules}};
}

inline std::filesystem::path rival_library() { return in_build("libfake-rival.so"); }

}  // namespace clshrink::test
