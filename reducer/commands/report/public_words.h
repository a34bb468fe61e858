// What is known to be public. Whatever these tests do not know counts as the user's, so a gap here leaks nothing.
#pragma once

#include <string>
#include <string_view>

namespace clshrink {

// Whether `name` stands at `at` by itself, or as a part of a longer name: as "blur" does in blur_x, _Z4blurPf and
// libblur.so, but not in "blurred".
bool is_name_at(std::string_view text, std::size_t at, std::string_view name);
bool has_name(std::string_view text, std::string_view name);

// Whether the messages, symbols or templates of clshrink, Clang or LLVM have it. That is most of a compiler's English.
bool is_ordinary_word(const std::string& word);
// With "..." for each word that is not ordinary. Numbers and hashes stay.
std::string only_ordinary_words(const std::string& text);
inline bool has_only_ordinary_words(const std::string& text) { return only_ordinary_words(text) == text; }

// These take a file's name, without its folder.
bool is_public_tool(const std::string& name);  // a compiler's stage, or a standard command
bool is_public_library(const std::string& name);

// A place where packages install. Private files may lie there too.
bool is_system_path(const std::string& path);

}  // namespace clshrink
