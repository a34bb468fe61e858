// A kernel with stand-ins for what is the user's own.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "passes/protocol/explain_requests.h"

namespace clshrink {

class Renamer {
 public:
  // A name, a string or a table of numbers, by its place in all(). Each can be kept as it is.
  using Secrets = std::vector<std::size_t>;

  // No stand-in is a word of `input`.
  Renamer(std::vector<passes::Fragment> fragments, const std::string& input);

  Secrets all() const;
  std::string kernel(const Secrets& kept) const;
  // The stand-in for each name that has one.
  std::map<std::string, std::string> new_names(const Secrets& kept) const;
  // What kernel(kept) gives away, in words.
  std::vector<std::string> shown(const Secrets& kept) const;

 private:
  struct Secret {
    std::string description;
    std::map<std::size_t, std::string> stand_ins;  // by fragment
  };

  void hide_names_and_strings(const std::string& input);
  void hide_tables();
  std::map<std::size_t, std::string> stand_ins(const Secrets& kept) const;

  std::vector<passes::Fragment> fragments_;
  std::vector<Secret> secrets_;
};

// With each whole word that is a key of `words` replaced.
std::string replace_words(const std::string& text, const std::map<std::string, std::string>& words);

}  // namespace clshrink
