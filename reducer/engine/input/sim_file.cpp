// Oclgrind's simulation files: a source file, a kernel's name, three global and three local sizes, and the arguments.
#include <fmt/format.h>
#include <re2/re2.h>
#include <strings.h>

#include <cmath>
#include <set>
#include <span>
#include <sstream>
#include <utility>

#include "oracle/base/errors.h"
#include "oracle/numbers.h"
#include "reducer/engine/input/launch_file.h"
#include "reducer/engine/input/parser_client.h"
#include "reducer/support/storage/files.h"

namespace clshrink {
namespace {

constexpr std::size_t words_before_arguments = 8;

template <class Number>
Number number_in(const std::string& word, bool is_hex = false) {
  std::conditional_t<sizeof(Number) == 1, int, Number> number{};
  std::istringstream stream(word);
  if (!(stream >> (is_hex ? std::hex : std::dec) >> number) || stream.peek() != EOF ||
      (sizeof(Number) == 1 && std::abs(static_cast<double>(number)) > 255))
    throw BadInput(fmt::format("\"{}\" is not a number of the right type", word));
  return static_cast<Number>(number);
}

// A stream would take -8 for a huge unsigned number.
std::uint64_t size_in(const std::string& word, std::int64_t least) {
  const auto size = number_in<std::int64_t>(word);
  if (size < least) throw BadInput(fmt::format("a size must be at least {}, and is {}", least, word));
  return size;
}

// <size=64 float fill=0 dump>
struct Attributes : std::map<std::string, std::string> {
  std::string type;  // empty if none is named
};

Attributes attributes_in(const std::string& header) {
  static const RE2 attribute(R"(([^\s=<>]+)(?:\s*=\s*([^\s>]+))?)");
  static const std::set<std::string> known{"size", "fill", "range", "noinit", "null", "hex", "dump", "ro", "wo"};
  Attributes attributes;
  std::string name, value;
  for (re2::StringPiece rest(header); RE2::FindAndConsume(&rest, attribute, &name, &value);) {
    const bool is_type = oracle::with_scalar_type(name, [](auto /*zero*/) {});
    if (!is_type && !known.contains(name)) throw BadInput(fmt::format("\"{}\" is not a type or an attribute", name));
    if (is_type ? !std::exchange(attributes.type, name).empty() : !attributes.emplace(name, value).second)
      throw BadInput(fmt::format("{} is given twice", is_type ? "its type" : name));
  }
  if (attributes.contains("ro") && attributes.contains("wo")) throw BadInput("it cannot be both ro and wo");
  return attributes;
}

template <class Number>
std::vector<Number> numbers_in_range(const std::string& range, std::size_t count, bool is_hex) {
  std::string first, step, last;
  if (!RE2::FullMatch(range, "(.+):(.+):(.+)", &first, &step, &last)) throw BadInput("a range is FIRST:STEP:LAST");
  const auto read = [&](const std::string& word) { return number_in<Number>(word, is_hex); };
  std::vector<Number> numbers;
  const Number increment = read(step);
  for (Number next = read(first); numbers.size() < count; next += increment) numbers.push_back(next);

  // The step of an unsigned range may be negative, and the step of a real range is rounded.
  const long double stride = std::is_integral_v<Number> && step.starts_with('-') ? number_in<std::int64_t>(step, is_hex)
                                                                                 : static_cast<long double>(increment);
  const long double length = (static_cast<long double>(read(last)) - read(first)) / stride + 1;
  if (!(std::abs(length - count) < 0.5L + (std::is_integral_v<Number> ? 0 : 1e-6L * count)))
    throw BadInput(fmt::format("the range {} does not have the {} numbers that its size needs", range, count));
  return numbers;
}

template <class Number>
std::string bytes_for(const Attributes& attributes, std::span<const std::string> values, std::size_t size) {
  const bool is_hex = attributes.contains("hex");
  const std::size_t count = size / sizeof(Number);
  if (attributes.count("fill") + attributes.count("range") + attributes.count("noinit") + !values.empty() > 1)
    throw BadInput("it may have only one of fill=, range=, noinit and a list of numbers");
  std::vector<Number> numbers;
  for (const std::string& value : values) numbers.push_back(number_in<Number>(value, is_hex));
  if (attributes.contains("fill")) numbers.assign(count, number_in<Number>(attributes.at("fill"), is_hex));
  if (attributes.contains("noinit")) numbers.resize(count);
  if (attributes.contains("range")) numbers = numbers_in_range<Number>(attributes.at("range"), count, is_hex);
  if (numbers.size() * sizeof(Number) != size)
    throw BadInput(fmt::format("it has {} bytes of data, and size={}", numbers.size() * sizeof(Number), size));
  return {reinterpret_cast<const char*>(numbers.data()), size};
}

// Gives the bytes that it takes.
std::uint64_t read_argument(const std::string& header, std::span<const std::string> values, std::uint64_t room,
                            oracle::Argument& argument) {
  if (argument.kind == "image" || argument.kind == "sampler")
    throw BadInput("a simulation file cannot give an image or a sampler. Use `clshrink capture --data`");
  Attributes attributes = attributes_in(header);
  for (const char* name : {"null", "noinit", "ro", "wo"})
    if (attributes.contains(name) && argument.kind != "buffer")
      throw BadInput(fmt::format("{} is only for buffers", name));
  if (!values.empty() && (attributes.contains("null") || argument.kind == "local"))
    throw BadInput("a null or local argument takes no numbers");
  if (attributes.contains("null")) return argument.kind = "null", 0;
  if (!attributes.contains("size")) throw BadInput("it has no size=");
  const std::uint64_t size = size_in(attributes["size"], argument.kind == "buffer" ? 0 : 1);
  if (size > room)
    throw BadInput(fmt::format("a launch may have at most {} of data", to_string(Bytes{max_launch_bytes})));
  if (argument.kind == "local") return argument.size = size;
  if (argument.kind == "value" && size != argument.element_size)
    throw BadInput(fmt::format("it has size={}, and the kernel takes {} bytes", size, argument.element_size));

  if (attributes.type.empty()) attributes.type = argument.fields.empty() ? "uchar" : argument.fields.front().type;
  oracle::with_scalar_type(attributes.type,
                           [&]<class Number>(Number) { argument.bytes = bytes_for<Number>(attributes, values, size); });
  if (size == 0) return argument.kind = "null", 0;  // OpenCL has no empty buffer
  if (attributes.contains("noinit")) argument.unset = {{0, size}};
  if (attributes.contains("ro")) argument.access = oracle::Access::read_only;
  if (attributes.contains("wo")) argument.access = oracle::Access::write_only;
  return size;
}

// "<size=4 int>" is one word.
std::vector<std::string> words_in_sim_file(const std::filesystem::path& file) {
  static const RE2 word("\xEF\xBB\xBF|#[^\r\n]*|(<[^>]*>|[^\\s#<\\x00\\x1a]+)", RE2::Latin1);
  const passes::Decode request{absolute_path(file)};
  std::string text = ParserClient().ask_or_empty(request), found;
  if (text.empty()) std::ignore = read_file(file);  // to say why
  std::vector<std::string> words;
  for (re2::StringPiece rest(text); RE2::FindAndConsume(&rest, word, &found);)
    if (!found.empty()) words.push_back(found);
  if (words.size() < words_before_arguments) {
    throw BadInput(
        fmt::format("{} is not a simulation file. Such a file is text of up to 32 MB, and starts with a source file, a "
                    "kernel's name, three global sizes and three local ones.",
                    file.string()));
  }
  return words;
}

}  // namespace

bool is_sim_file(const std::filesystem::path& file) { return strcasecmp(file.extension().c_str(), ".sim") == 0; }

std::filesystem::path source_of_sim_file(const std::filesystem::path& file) {
  const std::filesystem::path named = words_in_sim_file(file).front(), beside = file.parent_path() / named;
  return exists(beside) || !exists(named) ? beside : named;
}

oracle::LaunchData read_sim_file(const std::filesystem::path& file,
                                 const std::vector<passes::KernelFunction>& kernels) {
  const std::vector<std::string> words = words_in_sim_file(file);
  const passes::KernelFunction& kernel = replayable_kernel(words[1], kernels);
  oracle::LaunchData launch{kernel.name};
  std::string part = "the work sizes";
  try {
    for (std::size_t at = 2; at < words_before_arguments; ++at)
      (at < 5 ? launch.global_size : launch.local_size).push_back(size_in(words[at], 1));
    const auto is_header = [](const std::string& word) { return word.starts_with('<'); };
    auto header = words.begin() + words_before_arguments;
    std::uint64_t room = max_launch_bytes;
    for (const auto& parameter : kernel.parameters) {
      part = "the argument " + parameter.name;
      if (header == words.end() || !is_header(*header)) throw BadInput("it should start with <size=BYTES>");
      const auto next = std::find_if(header + 1, words.end(), is_header);
      room -= read_argument(*header, {header + 1, next}, room, launch.arguments.emplace_back(argument_for(parameter)));
      header = next;
    }
    part = "its arguments";
    if (header != words.end())
      throw BadInput(fmt::format("{} takes {}, and {} is one too many", kernel.name, launch.arguments.size(), *header));
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("{} has a mistake in {}: {}.", file.string(), part, error.what()));
  }
  return launch;
}

}  // namespace clshrink
