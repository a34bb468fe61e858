#pragma once

#include "oracle/numbers.h"
#include "reducer/failure/failure.h"

namespace clshrink {

// The kernel builds and is well defined, but the device does not compute what the reference does.
class WrongResult : public Failure {
 public:
  using Failure::Failure;

  // A candidate that is wrong in another buffer may well show another bug.
  bool is_shown_by(const oracle::Verdict& other) const override {
    const auto buffer_of = [](const oracle::Verdict& of) { return of.mismatch ? of.mismatch->argument : 0; };
    return Failure::is_shown_by(other) && buffer_of(other) == buffer_of(verdict());
  }

  Policy policy() const override { return {.cure_to_try = parse_options("-cl-opt-disable")}; }

  std::vector<Strategy> strategies() const override {
    return {choose_quick_launch, cut_code, drop_options, shrink_launch};
  }

  std::string headline(const Circumstances& /*circumstances*/) const override {
    return verdict().mismatch ? "a kernel computes wrong values" : verdict().signature.message;
  }

  std::string summary(const Circumstances& /*circumstances*/) const override {
    return "The kernel below builds, but does not do what it should. Oclgrind finds no race, unset value or bad "
           "address in it.";
  }
};

}  // namespace clshrink
