#pragma once

#include <fmt/format.h>

#include "reducer/engine/failure/failure.h"

namespace clshrink {

// The kernel builds and is well defined, but the device does not compute what the reference does.
class WrongResult : public Failure {
 public:
  using Failure::Failure;

  // A candidate that is wrong in another buffer may well show another bug. And a vendor may dismiss a kernel for any
  // race, however harmless, so the reduction adds none.
  bool is_shown_by(const oracle::Verdict& other) const override {
    const auto buffer_of = [](const oracle::Verdict& of) { return of.mismatch ? of.mismatch->argument : 0; };
    const bool adds_a_race = verdict().has_harmless_race == false && other.has_harmless_race == true;
    return Failure::is_shown_by(other) && buffer_of(other) == buffer_of(verdict()) && !adds_a_race;
  }

  Policy policy() const override { return {.tries_cure = true}; }

  std::string headline(const Circumstances& /*circumstances*/) const override {
    return verdict().mismatch ? "a kernel computes wrong values" : verdict().signature.message;
  }

  std::string summary(const Circumstances& /*circumstances*/) const override {
    return fmt::format(
        "The kernel below builds, but does not do what it should. Oclgrind finds no {}race, unset value or bad address "
        "in it, and neither rounding nor the order of work-items explains the difference.",
        verdict().has_harmless_race == true ? "harmful " : "");
  }
};

}  // namespace clshrink
