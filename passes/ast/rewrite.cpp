#include "passes/ast/rewrite.h"

#include <algorithm>
#include <sstream>

namespace clshrink::passes {

Rewrite& Rewrite::replace(Span span, Insertions pieces) {
  const auto is_blank = [](const Insertion& piece) { return piece.text.empty() && !piece.copy.valid(); };
  if (!span.valid() || std::ranges::any_of(pieces, is_blank)) {
    possible_ = false;
  } else if (span.size() > 0 || !pieces.empty()) {
    edits_.push_back({span, std::move(pieces)});
  }
  return *this;
}

Rewrite& Rewrite::keep_only(Span outer, Span inner) {
  if (!outer.holds(inner)) return remove({});
  return remove({outer.begin, inner.begin}).remove({inner.end, outer.end});
}

Rewrite& Rewrite::need(Index token) {
  if (token != Span::nowhere) needs_.push_back(token);
  return *this;
}

Rewrite& Rewrite::add(const Rewrite& more) {
  edits_.insert(edits_.end(), more.edits_.begin(), more.edits_.end());
  needs_.insert(needs_.end(), more.needs_.begin(), more.needs_.end());
  possible_ = possible_ && more.possible_;
  return *this;
}

std::vector<Edit> Rewrite::edits() const {
  std::vector<Edit> sorted = edits_;
  std::ranges::stable_sort(sorted, std::greater{}, [](const Edit& edit) { return edit.span.size(); });
  return sorted;
}

void translate(std::vector<Edit>& edits, const Language& language) {
  if (language.own_words.empty()) return;
  for (Edit& edit : edits) {
    for (Insertion& piece : edit.pieces) {
      std::string text;
      std::istringstream words(piece.text);
      for (std::string word; words >> word;) {
        if (const auto own = language.own_words.find(word); own != language.own_words.end()) word = own->second;
        if (!word.empty()) text += (text.empty() ? "" : " ") + word;
      }
      piece.text = std::move(text);
    }
  }
}

void Changes::offer(Risk risk, const Rewrite& rewrite, Change::Scheduling scheduling) {
  if (!rewrite.possible()) return;
  std::vector<Edit> edits = rewrite.edits();
  if (!edits.empty()) offered_.push_back({pass_, risk, std::move(edits), rewrite.needs(), scheduling});
}

}  // namespace clshrink::passes
