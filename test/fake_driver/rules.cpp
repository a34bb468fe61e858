#include "test/fake_driver/rules.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <random>
#include <sstream>

namespace fake {
namespace {

using Settings = std::map<std::string, std::string>;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);)
    if (!part.empty()) parts.push_back(part);
  return parts;
}

int max_returns(const Tokens& source) {
  int most = 0, returns = 0, depth = 0;
  for (const std::string& token : source) {
    if (token == "{" && depth++ == 0) returns = 0;
    if (token == "}") --depth;
    if (token == "return") most = std::max(most, ++returns);
  }
  return most;
}

// The length of the counter's file says how many draws all processes have made.
double draw(Settings& settings) {
  unsigned count = std::random_device()();
  if (const int counter = open(settings["counter"].c_str(), O_WRONLY | O_APPEND | O_CREAT, 0600); counter >= 0) {
    if (write(counter, ".", 1) == 1) count = static_cast<unsigned>(lseek(counter, 0, SEEK_CUR));
    close(counter);
  }
  std::seed_seq seed{static_cast<unsigned>(std::stoul("0" + settings["seed"])), count};
  std::mt19937 random(seed);
  return std::uniform_real_distribution<>()(random);
}

bool fits(Settings& settings, const Tokens& source, const std::string& options, int earlier_builds) {
  const auto in_source = [&](const std::string& word) { return std::ranges::count(source, word) > 0; };
  const auto exceeds = [&](const char* name, long value) {
    return !settings.contains(name) || value > std::stol(settings[name]);
  };
  return std::ranges::all_of(split(settings["words"], ','), in_source) &&
         std::ranges::none_of(split(settings["without"], ','), in_source) && exceeds("tokens", std::ssize(source)) &&
         exceeds("returns", max_returns(source)) && exceeds("after", earlier_builds + 1) &&
         std::ranges::count(split(options, ' '), settings["cure"]) == 0 &&
         (!settings.contains("file") || access(settings["file"].c_str(), F_OK) == 0) &&
         (!settings.contains("rate") || draw(settings) < std::stod(settings["rate"]));
}

}  // namespace

Tokens tokens_of(const std::string& source) {
  const auto in_word = [&](std::size_t at) {
    return std::isalnum(static_cast<unsigned char>(source[at])) != 0 || source[at] == '_';
  };
  Tokens tokens;
  for (std::size_t at = 0; at < source.size();) {
    std::size_t end = at + 1;
    if (source.compare(at, 2, "//") == 0) {
      end = source.find('\n', at);
    } else if (source.compare(at, 2, "/*") == 0) {
      end = std::min(source.find("*/", at + 2), source.size()) + 2;
    } else if (std::isspace(static_cast<unsigned char>(source[at])) == 0) {
      while (in_word(at) && in_word(end)) ++end;
      tokens.push_back(source.substr(at, end - at));
    }
    at = end;
  }
  return tokens;
}

std::optional<Fault> find_fault(const std::vector<std::string>& names, const Tokens& source, const std::string& options,
                                int earlier_builds) {
  const char* rules = std::getenv("FAKE_CL");
  for (const std::string& rule : split(rules != nullptr ? rules : "", ';')) {
    const std::vector<std::string> words = split(rule, ' ');
    if (words.empty() || std::ranges::count(names, words[0]) == 0) continue;
    Settings settings;
    for (const std::string& word : words) settings[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    if (fits(settings, source, options, earlier_builds)) return Fault{words[0], std::stol("0" + settings["amount"])};
  }
  return std::nullopt;
}

}  // namespace fake
