#include "oracle/worker/protocol/message.h"

#include <algorithm>
#include <cstdlib>

namespace clshrink::worker {
namespace {

constexpr std::size_t length_size = 4;
// Any four printable characters give more than this, so stray text is never waited on as a length.
constexpr std::size_t longest_frame = std::size_t{256} << 20;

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

std::string frame(std::string_view bytes) {
  std::string framed;
  for (std::size_t i = 0; i < length_size; ++i) framed += static_cast<char>(bytes.size() >> (8 * i));
  return framed += bytes;
}

std::optional<std::string> FrameReader::next() {
  std::string_view rest = unread_;
  const auto content = take_frame(rest);
  if (!content) return std::nullopt;
  std::string copy(*content);
  unread_.erase(0, unread_.size() - rest.size());
  return copy;
}

Message Message::decode(std::string_view bytes) {
  Message message;
  while (!bytes.empty()) {
    const auto name = take_frame(bytes);
    const auto text = take_frame(bytes);
    if (!name || !text) throw Garbled();
    message.add(*name, *text);
  }
  return message;
}

std::string Message::encode() const {
  std::string bytes;
  for (const auto& [name, text] : fields_) bytes.append(frame(name)).append(frame(text));
  return bytes;
}

Message& Message::add(std::string_view name, std::string_view text) {
  fields_.emplace_back(name, text);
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

std::string Message::text(std::string_view name) const {
  const auto last =
      std::find_if(fields_.rbegin(), fields_.rend(), [&](const Field& field) { return field.first == name; });
  return last == fields_.rend() ? "" : last->second;
}

std::int64_t Message::number(std::string_view name) const { return std::strtoll(text(name).c_str(), nullptr, 10); }

std::vector<std::string> Message::all(std::string_view name) const {
  std::vector<std::string> texts;
  for (const Field& field : fields_)
    if (field.first == name) texts.push_back(field.second);
  return texts;
}

}  // namespace clshrink::worker
