// A kernel with its analysis, and the candidates that are made from it.
#pragma once

#include <functional>
#include <optional>

#include "passes/edit/draft.h"

namespace clshrink {

// A change, with or without the removal of what it leaves dead.
struct Step {
  const passes::Change* change = nullptr;
  passes::CleanUp clean_up = passes::CleanUp::yes;
};

struct Candidate {
  passes::Kernel kernel;
  std::vector<Step> steps;
  std::string pass;                          // of the first step
  std::vector<passes::TouchedToken> losses;  // none if its answer says nothing of any token
  double chance = 0;                         // by the model, if that chose it
};

using DroppedCode = std::vector<passes::Span>;
// What an optimiser would drop of it. Nothing if its kernel is not valid.
using Validator = std::function<std::optional<DroppedCode>(const Candidate&)>;

struct Analysed;
using Analyser = std::function<Analysed(const passes::Kernel&, passes::Granularity)>;

// What the passes say of one kernel.
struct Analysed {
  passes::Kernel kernel;
  passes::Analysis analysis;
  Validator validator;  // for the candidates that are made from it
  Analyser next;        // for what the search makes of it

  // Leaves out the steps that collide with earlier ones.
  Candidate apply(std::span<const Step> steps) const;
  // False if it is not valid. Otherwise the code that it newly leaves for the optimiser to drop joins its losses.
  bool validate(Candidate& candidate) const;
  // The same for as long as the tokens of the step are.
  std::uint64_t key_of(const Step& step) const;
};

// Without anything that should make no difference to the compiler, such as empty blocks and needless brackets.
passes::Kernel without_leftovers(const passes::Kernel& kernel, const Analyser& analyser);
// Without the declarations that nothing mentions. One stays if the kernel would not be valid without it.
passes::Kernel without_unused_code(const passes::Kernel& kernel, const Analyser& analyser);

}  // namespace clshrink
