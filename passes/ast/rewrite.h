// How a pass writes its changes down.
#pragma once

#include <string>
#include <vector>

#include "passes/edit/change.h"
#include "passes/language/language.h"

namespace clshrink::passes {

using Insertions = std::vector<Insertion>;
inline Insertion new_tokens(std::string text) { return {.text = std::move(text)}; }
inline Insertion copy_of(Span span) { return {.copy = span}; }

// The edits of one change. If any of them has no place or no text, the whole rewrite is impossible, and is dropped.
class Rewrite {
 public:
  static Rewrite impossible() { return Rewrite().remove({}); }

  Rewrite& replace(Span span, Insertions pieces);
  Rewrite& replace(Span span, std::string text) { return replace(span, {new_tokens(std::move(text))}); }
  Rewrite& remove(Span span) { return replace(span, Insertions{}); }
  Rewrite& insert(Index before, std::string text) { return replace({before, before}, std::move(text)); }
  // Removes all of `outer` but `inner`.
  Rewrite& keep_only(Span outer, Span inner);
  Rewrite& need(Index token);
  Rewrite& add(const Rewrite& more);

  bool possible() const { return possible_; }
  // Outer edits first, so that what lies within them is swallowed.
  std::vector<Edit> edits() const;
  const std::vector<Index>& needs() const { return needs_; }

 private:
  std::vector<Edit> edits_;
  std::vector<Index> needs_;
  bool possible_ = true;
};

// Puts the language's own words for those of OpenCL C.
void translate(std::vector<Edit>& edits, const Language& language);

// Collects what one pass offers.
class Changes {
 public:
  Changes(std::string pass, std::vector<Change>& offered) : pass_(std::move(pass)), offered_(offered) {}

  void offer(Risk risk, const Rewrite& rewrite, Change::Scheduling scheduling = Change::Scheduling::any);
  void offer_alone(Risk risk, const Rewrite& rewrite) { offer(risk, rewrite, Change::Scheduling::solo); }

 private:
  std::string pass_;
  std::vector<Change>& offered_;
};

}  // namespace clshrink::passes
