// The last check of an anonymous report. It reads the finished bytes, and so does not depend on how they were made.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>
#include <zip.h>

#include <algorithm>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <memory>

#include "reducer/commands/report/anonymise.h"
#include "reducer/commands/report/report_data.h"

namespace clshrink {
namespace {

std::string from_base64(std::string digits) {
  namespace iterators = boost::archive::iterators;
  using Decoder = iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6>;
  static const RE2 no_digit("[^A-Za-z0-9+/]", RE2::Latin1);
  RE2::GlobalReplace(&digits, no_digit, "");
  std::string bytes(digits.size() * 6 / 8, '\0');
  std::copy_n(Decoder(digits.c_str()), bytes.size(), bytes.begin());
  return bytes;
}

std::vector<Attachment> members_of_zip(const std::string& bytes) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  const std::unique_ptr<zip_t, decltype(&zip_discard)> zip(zip_open_from_source(source, ZIP_RDONLY, nullptr),
                                                           &zip_discard);
  if (!zip) {
    zip_source_free(source);
    throw Leak("the report's archive cannot be read back, so it cannot be searched for your names.");
  }
  std::vector<Attachment> members;
  zip_stat_t facts;
  for (zip_uint64_t index = 0; zip_stat_index(zip.get(), index, 0, &facts) == 0; ++index) {
    Attachment& member = members.emplace_back(Attachment{facts.name, std::string(facts.size, '\0')});
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(zip.get(), index, 0), &zip_fclose);
    if (!file || zip_fread(file.get(), member.bytes.data(), facts.size) != static_cast<zip_int64_t>(facts.size))
      throw Leak("the report's archive cannot be read back, so it cannot be searched for your names.");
  }
  return members;
}

// Each part that is in Base64, and then all the rest, with its encoded words decoded.
std::vector<Attachment> parts_of_email(const std::string& email) {
  static const RE2 part(R"((?s)(.*?Encoding: base64\r\n(?:[^\r]+\r\n)*\r\n)([A-Za-z0-9+/=\r\n]*))", RE2::Latin1);
  static const RE2 encoded_word(R"((?s)(.*?)=\?UTF-8\?B\?([^?]*)\?=(?:\r\n )?)", RE2::Latin1);
  std::vector<Attachment> parts;
  std::string headers, plain, encoded;
  re2::StringPiece rest(email);
  while (RE2::Consume(&rest, part, &plain, &encoded)) {
    headers += plain;
    parts.push_back({fmt::format("part {}", parts.size() + 1), from_base64(encoded)});
  }
  headers.append(rest.data(), rest.size());
  std::string decoded;
  for (rest = headers; RE2::Consume(&rest, encoded_word, &plain, &encoded);) decoded += plain + from_base64(encoded);
  parts.push_back({"headers", decoded.append(rest.data(), rest.size())});
  return parts;
}

void search_file(const std::string& name, const std::string& bytes, const InputWords& input) {
  const bool is_zip = bytes.starts_with("PK\3\4") && !name.ends_with(".bin"), is_email = name.ends_with(".eml");
  std::set<std::string> found = is_zip || is_email ? std::set<std::string>() : input.found_in(bytes);
  // Compressed pixels spell short words by chance. The plot's text is that of the table in the report.
  constexpr std::size_t shortest_in_a_picture = 8;
  if (bytes.starts_with("\x89PNG"))
    std::erase_if(found, [](const std::string& word) { return word.size() < shortest_in_a_picture; });
  found.merge(input.found_in(name));
  if (!found.empty()) {
    throw Leak(fmt::format("the anonymous report was not written, since {} would hold this of yours: {}.", name,
                           fmt::join(found, ", ")));
  }
  if (!is_zip && !is_email) return;
  for (const Attachment& inner : is_zip ? members_of_zip(bytes) : parts_of_email(bytes))
    search_file(name + '/' + inner.name, inner.bytes, input);
}

}  // namespace

void refuse_leaks(const FileSet& files, const InputWords& input) {
  for (const auto& [name, bytes] : files) search_file(name, bytes, input);
}

}  // namespace clshrink
