#include "reducer/commands/report/public_words.h"

#include <elf.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <vector>

#include "oracle/base/to_re2.h"
#include "oracle/client/process.h"
#include "passes/language/language.h"

namespace clshrink {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_letter(char letter) { return is_lower(letter) || is_upper(letter); }

bool is_inside_a_word(char before, char after) {
  if (is_digit(before) && is_digit(after)) return true;
  return is_letter(before) && is_letter(after) && !(is_lower(before) && is_upper(after));
}

// A number may follow its type in a mangled name, and may have a suffix. It is no part of a version or an address.
bool is_number_between(char before, char after) {
  const bool starts = !is_digit(before) && before != '.' && (!is_letter(before) || std::strchr("ijlmy", before));
  return starts && !is_digit(after) && (!is_letter(after) || std::strchr("uUlLfFhHE", after));
}

// The sections of an ELF file that hold its strings and its symbols' names. Empty if it cannot be read.
std::string strings_in(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  const auto read_at = [&](std::uint64_t offset, void* to, std::size_t size) {
    file.seekg(static_cast<std::streamoff>(offset)).read(static_cast<char*>(to), static_cast<std::streamsize>(size));
  };
  const auto bytes_of = [&](const Elf64_Shdr& section) {
    std::string bytes(section.sh_size, '\0');
    read_at(section.sh_offset, bytes.data(), bytes.size());
    return bytes;
  };
  Elf64_Ehdr header{};
  read_at(0, &header, sizeof header);
  std::vector<Elf64_Shdr> sections(header.e_shnum);
  read_at(header.e_shoff, sections.data(), sections.size() * sizeof(Elf64_Shdr));
  if (!file || header.e_shstrndx >= sections.size()) return "";
  const std::string names = bytes_of(sections[header.e_shstrndx]);
  std::string strings;
  for (const Elf64_Shdr& section : sections) {
    const std::string_view name = &names.at(section.sh_name);
    if (name.starts_with(".rodata") || name == ".dynstr") strings += bytes_of(section);
  }
  return strings;
}

// The smallest file comes first, and each is read only when a word is in none before it.
bool is_in_dictionary(const std::string& word) {
  static const std::vector<std::string> files = [] {
    std::vector<std::string> all = passes::clang_libraries();
    all.insert(all.begin(), {"/proc/self/exe", oracle::own_file("clshrink-passes").string()});
    return all;
  }();
  static std::vector<std::string> strings;
  static std::map<std::string, bool> answers;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const auto [answer, is_new] = answers.try_emplace(word, false);
  for (std::size_t file = 0; is_new && !answer->second && file < files.size(); ++file) {
    if (file == strings.size()) strings.push_back(strings_in(files[file]));
    answer->second = has_name(strings[file], word);
  }
  return answer->second;
}

}  // namespace

bool is_name_at(std::string_view text, std::size_t at, std::string_view name) {
  if (name.empty() || !text.substr(at).starts_with(name)) return false;
  const std::string_view head = text.substr(0, at), tail = text.substr(at + name.size());
  const char before = head.empty() ? ' ' : head.back(), after = tail.empty() ? ' ' : tail.front();
  if (is_digit(name.front()) || name.front() == '.')
    return is_number_between(before, after) && !(tail.size() > 1 && after == '.' && is_digit(tail[1]));
  if (head.ends_with(std::to_string(name.size()))) return true;  // mangled
  const bool has_prefix = head.ends_with("lib") || (at >= 2 && text[at - 2] == '-' && std::strchr("DUIL", before));
  return (has_prefix || !is_inside_a_word(before, name.front())) && !is_inside_a_word(name.back(), after);
}

bool has_name(std::string_view text, std::string_view name) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    // It is many times faster than find() on a library's strings.
    const void* found = memmem(text.data() + at, text.size() - at, name.data(), name.size());
    if (found == nullptr) return false;
    at = static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
    if (is_name_at(text, at, name)) return true;
  }
  return false;
}

bool is_ordinary_word(const std::string& word) {
  if (word.empty() || is_in_dictionary(word)) return true;
  // As at the start of a sentence, and as in argument2.bin.
  static const RE2 capitalised("[A-Z][a-z]+"), numbered(R"(([a-z]{4,})_?\d{1,3})");
  if (RE2::FullMatch(word, capitalised))
    return is_in_dictionary(static_cast<char>(word[0] - 'A' + 'a') + word.substr(1));
  std::string stem;
  return RE2::FullMatch(word, numbered, &stem) && is_in_dictionary(stem);
}

std::string only_ordinary_words(const std::string& text) {
  static const RE2 number_or_word(R"((\b(?:0x)?[0-9a-f]*\d[0-9a-f]*\b|[A-Za-z\x80-\xff]+))", RE2::Latin1);
  return replace_matches(text, number_or_word, [](const std::string& piece) {
    return std::ranges::any_of(piece, is_digit) || is_ordinary_word(piece) ? piece : "...";
  });
}

bool is_public_tool(const std::string& name) {
  static const RE2 tool(
      R"(((x86_64|aarch64)-(conda-)?linux-gnu-)?(cicc|ptxas|cudafe\+\+|fatbinary|nvlink|cc|c\+\+|cpp|cc1|cc1plus|collect2|as)"
      R"(|ld(\.(bfd|gold|lld))?|lld|llc|opt|llvm-(link|spirv|as|dis)|spirv-(opt|val)|clang-(offload-bundler|linker-wrapper))"
      R"(|(ba|da)?sh|env|exec|cd|cat|cp|echo|exit|grep|nice|sed|stdbuf|tee|timeout|ulimit|python3?|perl)(-\d[\d.]*)?(\.exe)?)");
  return RE2::FullMatch(name, tool);
}

bool is_public_library(const std::string& name) {
  static const RE2 library(
      R"((lib)?(c|m|pthread|stdc\+\+|gcc_s|LLVM|clang(-cpp)?|LLVMSPIRVLib|OpenCL|pocl(-devices-(pthread|basic|cuda))?)"
      R"(|igc|iga|igdfcl|igdrcl|ocloc|opencl-clang|intelocl|nvrtc|nvvm|nvJitLink|cuda|nvcuda)"
      R"(|nvidia-(opencl|nvvm|compiler|ptxjitcompiler)|amd_comgr|amdocl|amdhip|hiprtc|MesaOpenCL|RusticlOpenCL|ntdll))"
      R"([\d_.-]*\.(so[\d.]*|dll))");
  return RE2::FullMatch(name, library);
}

bool is_system_path(const std::string& path) {
  static const RE2 system(
      R"(/(?:dev/null|(?:usr/)?(?:s?bin|lib\w*|include)/.*|etc/OpenCL/.*|(?:opt/(?:rocm|intel)|usr/local/cuda)[^/]*(?:/.*)?))"
      R"(|(?i:[A-Z]:\\(?:Windows|Program Files[^\\]*\\(?:Intel|AMD|NVIDIA|LLVM)[^\\]*)\\.*))");
  return RE2::FullMatch(std::filesystem::path(path).lexically_normal().string(), system);
}

}  // namespace clshrink
