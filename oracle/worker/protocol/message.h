// What travels between clshrink, the worker and the worker's children. docs/remote.md lists the requests.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clshrink::worker {

// The worker's first line is the greeting and the version. Frames follow, and an empty one only shows that it is alive.
inline constexpr std::string_view greeting = "clshrink-worker protocol ";
inline constexpr int protocol_version = 2;

// In a command or an environment, this stands for the scratch folder, which only the worker knows.
inline constexpr std::string_view scratch_marker = "<scratch>";

// Windows has no LD_PRELOAD and no LD_DEBUG, so the process that holds the driver does their work. It loads the
// libraries of the first variable, which have "|" between them, before the driver. With the second, it logs each of its
// libraries after a build, behind the mark.
inline constexpr const char *preload_variable = "CLSHRINK_PRELOAD", *trace_variable = "CLSHRINK_TRACE_LIBRARIES";
inline constexpr std::string_view library_mark = "loaded library: ";

// The line before the stack of a driver that has crashed.
inline constexpr std::string_view stack_heading = "The compiler was stopped by ";

// In a source that is compiled and then linked, this line ends one unit and starts the next.
inline constexpr std::string_view unit_separator = "#pragma clshrink next_unit";

struct Garbled : std::runtime_error {
  Garbled() : std::runtime_error("the data is not in the worker's protocol") {}
};

// Bytes that copies and parts share. A launch of 200 MB passes through several messages in each of three processes.
class SharedBytes : public std::string_view {
 public:
  SharedBytes(std::string bytes = {}) : owner_(std::make_shared<const std::string>(std::move(bytes))) {
    std::string_view::operator=(*owner_);
  }
  SharedBytes(std::string_view bytes) : SharedBytes(std::string(bytes)) {}
  SharedBytes(const char* text) : SharedBytes(std::string(text)) {}

  // `part` must lie within these bytes.
  SharedBytes share(std::string_view part) const {
    SharedBytes shared = *this;
    shared.std::string_view::operator=(part);
    return shared;
  }

 private:
  std::shared_ptr<const std::string> owner_;
};

// A 4-byte little-endian length, and the bytes.
std::string frame(std::string bytes);

class FrameReader {
 public:
  void feed(std::string_view bytes) { unread_ += bytes; }
  // Nothing until a whole frame has come. Throws Garbled.
  std::optional<SharedBytes> next();

 private:
  std::string unread_;
};

// Named fields in order, each as two frames. A list repeats its name.
class Message {
 public:
  using Field = std::pair<std::string, SharedBytes>;

  static Message decode(const SharedBytes& bytes);  // throws Garbled
  std::string encode() const;

  Message& add(std::string_view name, SharedBytes text);
  Message& add(std::string_view name, std::int64_t number);
  Message& add_all(std::string_view name, const std::vector<std::string>& texts);
  Message& append(const Message& other);

  bool has(std::string_view name) const;
  // The last field of that name; empty or 0 if there is none.
  std::string text(std::string_view name) const;
  SharedBytes shared(std::string_view name) const;
  std::int64_t number(std::string_view name) const;
  std::vector<std::string> all(std::string_view name) const;
  const std::vector<Field>& fields() const { return fields_; }

 private:
  std::vector<Field> fields_;
};

inline std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

}  // namespace clshrink::worker
