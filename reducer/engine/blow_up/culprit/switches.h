// Edits that leave only some kernel functions, or some instances of one, with their code.
#pragma once

#include "reducer/engine/blow_up/culprit/code_tree.h"

namespace clshrink {

class KernelSwitches {
 public:
  // Kernel functions that can only be switched off together. Mostly there is one.
  struct Switch {
    Indices kernels;
    std::size_t part = 0;  // the function that is emptied: the kernel function, or the one that tells it from others
    double size = 0;
  };

  explicit KernelSwitches(const CodeTree& code);

  // The largest first.
  const std::vector<Switch>& all() const { return switches_; }

  // Both take indices into all().
  Indices kernels_of(const Indices& switches) const;
  passes::TextEdits leave_only(const Indices& switches) const;

 private:
  const CodeTree& code_;
  std::vector<Switch> switches_;
};

}  // namespace clshrink
