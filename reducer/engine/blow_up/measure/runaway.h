// For --blow-up: chooses a limit from one build that was watched for as long as is affordable.
#pragma once

#include <optional>

#include "oracle/verdict.h"

namespace clshrink {

struct Runaway {
  Resource resource = Resource::memory;
  Limits limits;  // only that of the resource counts
};

enum class SlowBar : bool {
  users_word,     // the user has said that the build costs too much, so anything above the noise counts
  healthy_files,  // it must cost far more than a healthy file of its size
};

// What a healthy file with this many bytes, headers included, may well cost where an empty kernel costs `empty`.
Cost usual_cost(std::size_t bytes, const Cost& empty);
bool is_far_beyond_usual(const Cost& cost, std::size_t bytes, const Cost& empty);

// A build's memory is the peak of one process. Where several programs take turns, a later one's memory shows only above
// the peak of the earlier ones, so the passes that take it cannot be told.
bool can_locate_memory(const oracle::Verdict& verdict);

// A low limit that the build crosses in the place where its cost runs away. Nothing if it costs little.
std::optional<Runaway> find_runaway(const oracle::Verdict& watched, const Cost& empty);

}  // namespace clshrink
