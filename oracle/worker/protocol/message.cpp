#include "oracle/worker/protocol/message.h"

#include <algorithm>
#include <cstdlib>

namespace clshrink::worker {
namespace {

constexpr std::size_t length_size = 4;
// Any four printable characters give more than this, so stray text is never waited on as a length.
constexpr std::size_t longest_frame = std::size_t{256} << 20;

// A frame of this size takes over the reader's buffer. A smaller frame is copied, since many may wait in the buffer.
constexpr std::size_t large_frame = 1 << 20;

std::string length_of(std::string_view bytes) {
  std::string length;
  for (std::size_t i = 0; i < length_size; ++i) length += static_cast<char>(bytes.size() >> (8 * i));
  return length;
}

std::optional<std::string_view> take_frame(std::string_view& bytes) {
  if (bytes.size() < length_size) return std::nullopt;
  std::size_t length = 0;
  for (std::size_t i = 0; i < length_size; ++i) length |= std::size_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
  if (length > longest_frame) throw Garbled();
  if (bytes.size() < length_size + length) return std::nullopt;
  const std::string_view content = bytes.substr(length_size, length);
  bytes.remove_prefix(length_size + length);
  return content;
}

}  // namespace

std::string frame(std::string bytes) {
  bytes.insert(0, length_of(bytes));
  return bytes;
}

std::optional<SharedBytes> FrameReader::next() {
  std::string_view rest = unread_;
  const auto content = take_frame(rest);
  if (!content) return std::nullopt;
  if (content->size() >= large_frame) {
    const SharedBytes taken = std::exchange(unread_, std::string(rest));
    return taken.share(taken.substr(length_size, content->size()));
  }
  const SharedBytes copy(*content);
  unread_.erase(0, unread_.size() - rest.size());
  return copy;
}

Message Message::decode(const SharedBytes& bytes) {
  Message message;
  for (std::string_view rest = bytes; !rest.empty();) {
    const auto name = take_frame(rest);
    const auto text = take_frame(rest);
    if (!name || !text) throw Garbled();
    message.add(*name, bytes.share(*text));
  }
  return message;
}

std::string Message::encode() const {
  std::size_t size = length_size;  // room for frame()
  for (const auto& [name, text] : fields_) size += 2 * length_size + name.size() + text.size();
  std::string bytes;
  bytes.reserve(size);
  for (const auto& [name, text] : fields_)
    bytes.append(length_of(name)).append(name).append(length_of(text)).append(text);
  return bytes;
}

Message& Message::add(std::string_view name, SharedBytes text) {
  fields_.emplace_back(name, std::move(text));
  return *this;
}

Message& Message::add(std::string_view name, std::int64_t number) { return add(name, std::to_string(number)); }

Message& Message::add_all(std::string_view name, const std::vector<std::string>& texts) {
  for (const std::string& text : texts) add(name, text);
  return *this;
}

Message& Message::append(const Message& other) {
  fields_.insert(fields_.end(), other.fields_.begin(), other.fields_.end());
  return *this;
}

bool Message::has(std::string_view name) const {
  return std::any_of(fields_.begin(), fields_.end(), [&](const Field& field) { return field.first == name; });
}

std::string Message::text(std::string_view name) const { return std::string(shared(name)); }

SharedBytes Message::shared(std::string_view name) const {
  const auto last =
      std::find_if(fields_.rbegin(), fields_.rend(), [&](const Field& field) { return field.first == name; });
  return last == fields_.rend() ? SharedBytes() : last->second;
}

std::int64_t Message::number(std::string_view name) const { return std::strtoll(text(name).c_str(), nullptr, 10); }

std::vector<std::string> Message::all(std::string_view name) const {
  std::vector<std::string> texts;
  for (const Field& field : fields_)
    if (field.first == name) texts.emplace_back(field.second);
  return texts;
}

}  // namespace clshrink::worker
