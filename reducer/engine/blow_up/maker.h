// Makes parts of a kernel with our own Clang, which must find no fault in them that the kernel lacks.
#pragma once

#include "reducer/engine/blow_up/meter.h"

namespace clshrink {

// The lists must not overlap.
passes::Kernel edited(const passes::Kernel& kernel, std::span<const passes::Edits> lists);
passes::Kernel edited(const passes::Kernel& kernel, const passes::Edits& edits);

class Maker {
 public:
  Maker(const Scaled& from, const Meter& meter, Reduction& reduction)
      : meter_(meter), reduction_(reduction), allowed_(from.weight.faults) {}

  template <class Request>
  typename Request::Reply ask(const passes::Kernel& kernel) const {
    return reduction_.passes.ask_or_empty(Request{render(kernel), reduction_.parser.dialect()}, reduction_.stop);
  }

  // With its weight. Nothing if it has a new fault.
  std::optional<Scaled> checked(Scaled scaled) const;
  passes::Kernel live(const passes::Kernel& kernel) const;
  // What the edits leave of the kernel, without the code that is then unused.
  std::optional<Scaled> part_of(const passes::Kernel& kernel, const passes::Edits& edits) const;
  // With few of each run of like statements.
  passes::Kernel thinned(const passes::Kernel& kernel) const;

 private:
  std::vector<passes::Edits> valid_ones(const passes::Kernel& kernel, std::span<const passes::Edits> lists) const;

  const Meter& meter_;
  Reduction& reduction_;
  passes::Faults allowed_;
};

}  // namespace clshrink
