#include "reducer/commands/report/formats.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <zip.h>

#include <algorithm>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <memory>

#include "oracle/base/text.h"

namespace clshrink {
namespace {

std::string whole_lines(std::string_view text) {
  std::string lines = printable(text);
  if (!lines.ends_with('\n')) lines += '\n';
  return lines;
}

std::string fenced(const Document::Section& section) {
  const std::string text = whole_lines(section.block);
  std::size_t run = 0, longest = 2;
  for (const char letter : text) longest = std::max(longest, run = letter == '`' ? run + 1 : 0);
  return fmt::format("{0}{1}\n{2}{0}\n", std::string(longest + 1, '`'), section.language, text);
}

std::string indented(std::string_view block) {
  static const RE2 line("(?m)^(.)");
  std::string text = whole_lines(block);
  RE2::GlobalReplace(&text, line, R"(    \1)");
  return text;
}

std::string base64(std::string_view bytes) {
  namespace iterators = boost::archive::iterators;
  using Encoder = iterators::base64_from_binary<iterators::transform_width<std::string_view::iterator, 6, 8>>;
  return std::string(Encoder(bytes.begin()), Encoder(bytes.end())) + std::string((3 - bytes.size() % 3) % 3, '=');
}

// As it is if that is safe, else as RFC 2047's encoded words, each of whole characters.
std::string subject(const std::string& title) {
  static const RE2 plain("[ -~]*"), piece("(.{1,10})");
  if (RE2::FullMatch(title, plain) && title.find("=?") == std::string::npos) return title;
  std::string words, part;
  for (re2::StringPiece rest(title); RE2::Consume(&rest, piece, &part);)
    words += fmt::format("{}=?UTF-8?B?{}?=", words.empty() ? "" : "\r\n ", base64(part));
  return words;
}

// No line of Base64 can be mistaken for a header or for this boundary.
constexpr const char* boundary = "=_clshrink";

std::string mime_part(std::string_view name, std::string_view bytes) {
  constexpr std::size_t bytes_in_a_line = 57;
  std::string part = fmt::format("--{}\r\nContent-Type: {}\r\nContent-Transfer-Encoding: base64\r\n", boundary,
                                 name.ends_with(".zip")   ? "application/zip"
                                 : name.ends_with(".png") ? "image/png"
                                                          : "text/plain; charset=UTF-8");
  if (!name.empty()) part += fmt::format("Content-Disposition: attachment; filename=\"{}\"\r\n", name);
  part += "\r\n";
  for (std::size_t at = 0; at < bytes.size(); at += bytes_in_a_line)
    part += base64(bytes.substr(at, bytes_in_a_line)) + "\r\n";
  return part;
}

std::string plain_sections(const Document& document) {
  std::string text;
  for (const Document::Section& section : document.sections) {
    if (!section.heading.empty())
      text += fmt::format("\n{}\n{}\n", section.heading, std::string(section.heading.size(), '-'));
    if (!section.prose.empty()) text += fmt::format("\n{}\n", section.prose);
    if (!section.block.empty()) text += '\n' + indented(section.block);
  }
  return text;
}

}  // namespace

std::string as_markdown(const Document& document) {
  static const RE2 markup(R"([\\`*_\[\]<>#&~|$@])");
  std::string title = as_one_line(document.title);
  RE2::GlobalReplace(&title, markup, R"(\\\0)");
  std::string text = fmt::format("# {}\n", title);
  for (const Document::Section& section : document.sections) {
    if (!section.heading.empty()) text += fmt::format("\n## {}\n", section.heading);
    if (!section.prose.empty()) text += fmt::format("\n{}\n", section.prose);
    if (!section.block.empty()) text += '\n' + fenced(section);
  }
  return text;
}

std::string as_plain_text(const Document& document) {
  return "Title\n-----\n\n" + indented(as_one_line(document.title)) + plain_sections(document);
}

std::string as_email(const Document& document, const std::vector<Attachment>& attachments) {
  std::string email = fmt::format(
      "X-Unsent: 1\r\nX-Mozilla-Draft-Info: internal/draft\r\nSubject: {}\r\nMIME-Version: 1.0\r\n"
      "Content-Type: multipart/mixed; boundary=\"{}\"\r\n\r\n",
      subject(as_one_line(document.title)), boundary);
  std::string body = plain_sections(document).substr(1);
  RE2::GlobalReplace(&body, "\n", "\r\n");
  email += mime_part("", body);
  for (const auto& [name, bytes] : attachments) email += mime_part(name, bytes);
  return email + fmt::format("--{}--\r\n", boundary);
}

std::string as_zip(const std::vector<Attachment>& files) {
  const std::unique_ptr<zip_source_t, decltype(&zip_source_free)> archive(
      zip_source_buffer_create(nullptr, 0, 0, nullptr), &zip_source_free);
  zip_t* zip = zip_open_from_source(archive.get(), ZIP_TRUNCATE, nullptr);
  if (zip == nullptr) throw std::bad_alloc();
  zip_source_keep(archive.get());
  for (const auto& [name, bytes] : files)
    zip_file_add(zip, name.c_str(), zip_source_buffer(zip, bytes.data(), bytes.size(), 0), 0);
  zip_stat_t facts;
  if (zip_close(zip) != 0 || zip_source_stat(archive.get(), &facts) != 0 || zip_source_open(archive.get()) != 0)
    throw std::bad_alloc();
  std::string bytes(facts.size, '\0');
  zip_source_read(archive.get(), bytes.data(), bytes.size());
  return bytes;
}

}  // namespace clshrink
