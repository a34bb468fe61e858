// The smallest kernel of a descent that has shown the blow-up at full size, and the law of its growth.
#pragma once

#include <functional>

#include "reducer/engine/blow_up/growth.h"

namespace clshrink {

class SavedKernel {
 public:
  // What the next full-size build is expected to take.
  using BuildTime = std::function<Seconds()>;

  SavedKernel(Meter& meter, Reduction& reduction)
      : meter_(meter), reduction_(reduction), tokens_(reduction.result().before.tokens) {}

  // Saves it if it is the smallest yet. False if it does not show the failure.
  bool offer(const Measured& measured);
  // Once one is saved: gives it the least size that fails, its law, and the plainest way to repeat its code.
  void finish(const BuildTime& build_time);

  const std::optional<Measured>& build() const { return saved_; }
  std::size_t tokens() const { return tokens_; }  // with the lines of its knob; at first, the input's

 private:
  GrowthLaw law(std::span<const Measured> smaller = {}) const;
  void save_law(std::span<const Measured> smaller);
  void replace_by(const Measured& measured);
  void measure_growth();
  bool make_plainer(const BuildTime& build_time);

  Meter& meter_;
  Reduction& reduction_;
  std::optional<Measured> saved_;
  std::size_t tokens_;
};

}  // namespace clshrink
