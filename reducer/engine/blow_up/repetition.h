// A kernel with one count that sets the amount of its code, and the text in which that count is a macro.
#pragma once

#include <climits>

#include "passes/protocol/requests.h"

namespace clshrink {

enum class Form : std::uint8_t {
  // A constant, or the bound of an unrolled loop.
  number,
  // The bound of a loop of our own. Compilers decline to unroll long loops, so the text has macros in its place:
  //   #define X1 { A; }
  //   #define X4 X1 X1 X1 X1
  //   kernel void k(global int *p) { COPIES }
  macros,
  // The copies of all functions, under new names. Each takes the same time, in the same parts of the compiler.
  programs,
};

struct Scaled {
  passes::Kernel kernel;
  Form form = Form::programs;
  long count = 1;
  passes::Index constant = 0;    // the Token::constant of the numbers that stand for the count
  std::string name;              // of the user's macro for them, if there is one
  long most = LONG_MAX;          // beyond this count, the kernel would reach past its arrays
  bool is_power_of_two = false;  // the compiler has rejected another count
  long programs = 1;             // copies of the functions, beside a count of another form
  long trips = 1;                // of a loop in X1; they divide the count
  passes::Weight weight;         // of `kernel`

  double instructions() const {
    return weight.instructions * static_cast<double>(form == Form::programs ? count : programs);
  }
  // If not, its text is the kernel as it is.
  bool has_knob() const { return form != Form::programs || count > 1; }
  bool can_copy_program() const { return !copied().items.empty(); }
  // A macro of a block cannot call renamed functions.
  const passes::Weight::Copied& copied() const { return form == Form::macros ? weight.kernels : weight.functions; }
  // Its weight is then out of date.
  void set_count(long value);
};

// For a kernel with a repeat_marker, which becomes a loop that no pass may touch.
Scaled with_own_loop(passes::Kernel kernel);
// The name of that loop's counter. The loop's body must not use it.
std::string counter_of(const Scaled& scaled);
// The same code, in which that loop is one like any other.
passes::Kernel with_loop_released(const Scaled& scaled);

// Without `always_inline`, if it has our own loop. Its weight is then out of date.
Scaled without_forced_inlining(Scaled scaled);

// Each of the user's lines keeps its origin.
passes::Kernel with_knob(const Scaled& scaled);

// The text of such a kernel, without the copies of its functions that the knob does not set.
std::string with_one_program(std::string text);

// "COPIES", and "X9" or "9", unless the kernel has such names.
std::string knob_for(const passes::Kernel& kernel);
std::string setting_for(const Scaled& scaled, long count);

// The nearest count that suits it. For macros, that is one which few of them add up to.
long rounded(const Scaled& scaled, double count);
// The counts that have a macro, if the form has macros: `count` itself and some below it, the smallest first.
std::vector<long> counts_up_to(long count);

}  // namespace clshrink
