#include "reducer/input/sim_file.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <span>
#include <sstream>

#include "oracle/base/errors.h"
#include "oracle/numbers.h"
#include "reducer/input/launch_file.h"
#include "reducer/input/parser_client.h"
#include "reducer/storage/files.h"

namespace clshrink {
namespace {

constexpr std::size_t words_before_arguments = 8;

template <class Number>
Number number_in(const std::string& word, bool is_hex = false) {
  std::conditional_t<sizeof(Number) == 1, int, Number> number{};
  std::istringstream stream(word);
  if (!(stream >> (is_hex ? std::hex : std::dec) >> number) || stream.peek() != EOF)
    throw BadInput(fmt::format("\"{}\" is not a number of the right type", word));
  return static_cast<Number>(number);
}

// <size=64 float fill=0 dump>
using Attributes = std::map<std::string, std::string>;

template <class Number>
std::string bytes_for(const Attributes& attributes, std::span<const std::string> values, std::size_t size) {
  const auto read = [&](const std::string& word) { return number_in<Number>(word, attributes.contains("hex")); };
  std::vector<Number> numbers;
  std::ranges::transform(values, std::back_inserter(numbers), read);
  if (attributes.contains("fill")) numbers.assign(size / sizeof(Number), read(attributes.at("fill")));
  if (attributes.contains("noinit")) numbers.resize(size / sizeof(Number));
  if (std::string first, step, last; attributes.contains("range")) {
    if (!RE2::FullMatch(attributes.at("range"), "(.+):(.+):(.+)", &first, &step, &last))
      throw BadInput("a range is FIRST:STEP:LAST");
    const Number increment = read(step);
    for (Number next = read(first); numbers.size() < size / sizeof(Number); next += increment) numbers.push_back(next);
  }
  if (numbers.size() * sizeof(Number) != size)
    throw BadInput(fmt::format("it has {} bytes of data, and size={}", numbers.size() * sizeof(Number), size));
  return {reinterpret_cast<const char*>(numbers.data()), size};
}

// Gives the bytes that it takes.
std::uint64_t read_argument(const std::string& header, std::span<const std::string> values, std::uint64_t room,
                            oracle::Argument& argument) {
  static const RE2 attribute(R"(([^\s=<>]+)(?:\s*=\s*([^\s>]+))?)");
  Attributes attributes;
  std::string type = argument.fields.empty() ? "uchar" : argument.fields.front().type, name, value;
  for (re2::StringPiece rest(header); RE2::FindAndConsume(&rest, attribute, &name, &value);) {
    attributes[name] = value;
    if (oracle::with_scalar_type(name, [](auto /*zero*/) {})) type = name;
  }
  if (attributes.contains("null")) return argument.kind = "null", 0;
  if (!attributes.contains("size")) throw BadInput("it has no size=");
  const auto size = number_in<std::uint64_t>(attributes["size"]);
  if (size > room)
    throw BadInput(fmt::format("a launch may have at most {} of data", to_string(Bytes{max_launch_bytes})));
  if (argument.kind == "local") return argument.size = size;
  oracle::with_scalar_type(type,
                           [&]<class Number>(Number) { argument.bytes = bytes_for<Number>(attributes, values, size); });
  return size;
}

}  // namespace

SimFile::SimFile(std::filesystem::path file) : file_(std::move(file)) {
  static const RE2 word("\xEF\xBB\xBF|#[^\r\n]*|(<[^>]*>|[^\\s#<\\x00\\x1a]+)", RE2::Latin1);
  const passes::Decode request{absolute_path(file_)};
  std::string text = ParserClient().ask(request).value_or(""), found;
  if (text.empty()) std::ignore = read_file(file_);  // to say why
  for (re2::StringPiece rest(text); RE2::FindAndConsume(&rest, word, &found);)
    if (!found.empty()) words_.push_back(found);
  if (words_.size() < words_before_arguments) {
    throw BadInput(
        fmt::format("{} is no simulation file. That is a text of up to 32 MB, which starts with a source file, a "
                    "kernel's name, three global sizes and three local ones.",
                    file_.string()));
  }
}

std::filesystem::path SimFile::source() const {
  const std::filesystem::path beside = file_.parent_path() / words_[0];
  return exists(beside) || !std::filesystem::exists(words_[0]) ? beside : std::filesystem::path(words_[0]);
}

oracle::LaunchData SimFile::launch(const passes::KernelFunction& kernel) const {
  oracle::LaunchData launch{kernel.name};
  std::string part = "the work sizes";
  try {
    for (std::size_t at = 2; at < words_before_arguments; ++at)
      (at < 5 ? launch.global_size : launch.local_size).push_back(number_in<std::uint32_t>(words_[at]));
    const auto is_header = [](const std::string& word) { return word.starts_with('<'); };
    auto header = words_.begin() + words_before_arguments;
    std::uint64_t room = max_launch_bytes;
    for (const auto& parameter : kernel.parameters) {
      part = "the argument " + parameter.name;
      if (header == words_.end() || !is_header(*header)) throw BadInput("it should start with <size=BYTES>");
      const auto next = std::find_if(header + 1, words_.end(), is_header);
      room -= read_argument(*header, {header + 1, next}, room, launch.arguments.emplace_back(argument_for(parameter)));
      header = next;
    }
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("{} has a mistake in {}: {}.", file_.string(), part, error.what()));
  }
  return launch;
}

}  // namespace clshrink
