#include <algorithm>
#include <map>
#include <sstream>
#include <unordered_set>

#include "passes/edit/draft.h"

namespace clshrink::passes {
namespace {

// Gives "$..." tokens the first short names that the kernel does not use.
void name_new_variables(Kernel& kernel) {
  const auto is_placeholder = [](const Token& token) { return token.origin.line == 0 && token.text.starts_with('$'); };
  if (std::ranges::none_of(kernel.tokens, is_placeholder)) return;
  std::unordered_set<std::string> taken;
  for (const Token& token : kernel.tokens) taken.insert(token.text);

  std::map<std::string, std::string> names;
  int number = 0;
  for (Token& token : kernel.tokens) {
    if (!is_placeholder(token)) continue;
    std::string& name = names[token.text];
    while (name.empty() || taken.contains(name)) name = "v" + std::to_string(++number);
    token.text = name;
  }
}

class Writer {
 public:
  explicit Writer(const Kernel& from) : from_(from), written_(from.tokens.size()), result_{.next_id = from.next_id} {}

  void copy(Span span) {
    for (Index index = span.begin; index < span.end; ++index) {
      Token token = from_.tokens[index];
      if (written_[index]) token.id = result_.next_id++;
      written_[index] = true;
      write(std::move(token), index == span.begin);
    }
  }

  void replace(const Edit& edit) {
    if (edit.span.size() > 0) new_line_ = new_line_ || from_.tokens[edit.span.begin].starts_line;
    for (const Insertion& piece : edit.pieces) {
      if (piece.copy.valid()) copy(piece.copy);
      std::istringstream words(piece.text);
      for (std::string word; words >> word && !word.starts_with('@');)
        write({.text = word, .id = result_.next_id++}, true);
    }
  }

  Kernel finish() {
    name_new_variables(result_);
    return std::move(result_);
  }

 private:
  void write(Token token, bool at_seam) {
    auto& tokens = result_.tokens;
    // A macro's last argument may be empty.
    const bool ends_list = (token.text == ")" && at_seam) || token.text == ";" || token.text == "}";
    if (ends_list && !tokens.empty() && tokens.back().text == "," && !tokens.back().kept) tokens.pop_back();
    token.starts_line = token.starts_line || new_line_;
    new_line_ = false;
    tokens.push_back(std::move(token));
  }

  const Kernel& from_;
  std::vector<bool> written_;
  Kernel result_;
  bool new_line_ = false;
};

}  // namespace

Kernel apply_edits(const Kernel& kernel, std::vector<const Edit*> edits) {
  // At one place, insertions come first and keep their order; then the widest edit.
  std::ranges::stable_sort(edits, {}, [](const Edit* edit) {
    return std::pair(edit->span.begin, edit->span.size() == 0 ? 0 : Span::nowhere - edit->span.size());
  });
  Writer writer(kernel);
  Index done = 0;
  for (const Edit* edit : edits) {
    if (edit->span.begin < done) continue;
    writer.copy({done, edit->span.begin});
    writer.replace(*edit);
    done = edit->span.end;
  }
  writer.copy({done, static_cast<Index>(kernel.tokens.size())});
  return writer.finish();
}

}  // namespace clshrink::passes
