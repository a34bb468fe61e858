// Makes a candidate of a batch, and looks at it before it costs a build.
#pragma once

#include <functional>
#include <optional>

#include "reducer/search/grouping.h"

namespace clshrink {

struct Candidate {
  passes::Kernel kernel;
  std::string pass;  // of the change that gains most
  double chance = 0;
  std::vector<passes::Loss> losses;  // none for a long shot, whose answer says nothing of any token
};

using IdleCode = std::vector<passes::Span>;
// Nothing if the kernel is not valid.
using Inspector = std::function<std::optional<IdleCode>(const passes::Kernel&)>;

Candidate combine(const Outlook& outlook, std::span<const Option* const> batch);

// False if it is not valid. Otherwise the code that it newly leaves idle joins its losses, and lowers its chance.
bool inspect(const Outlook& outlook, const Inspector& inspector, Candidate& candidate);

// Inspects it. True if it is valid, and nearly as likely to fail as it looked.
bool is_sound(const Outlook& outlook, const Inspector& inspector, Candidate& candidate);

// The place of the option with which an unsound batch stops being sound.
std::size_t first_unsound(const Outlook& outlook, const Inspector& inspector, const Batch& batch);

}  // namespace clshrink
