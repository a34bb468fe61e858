// A failure with nothing of the user's in it.
#pragma once

#include <stdexcept>

#include "reducer/commands/report/build_words.h"
#include "reducer/engine/result/saved_result.h"
#include "reducer/support/storage/file_set.h"

namespace clshrink {

class ParserClient;

// The names, numbers, strings and paths of the user's input, to be searched for in a report.
class InputWords {
 public:
  // Source code. Its comments are left out: they never reach a compiler, and often quote one.
  void add_code(const std::string& code);
  // A path, a word of a command, or a variable.
  void add_text(std::string_view text);
  // Whatever `text` holds is public, or has been listed for the user.
  void allow(std::string_view text);

  // Those that `text` holds, also as parts of longer names. An ordinary word or an allowed one does not count.
  std::set<std::string> found_in(std::string_view text) const;
  // With NAME or N in their place.
  std::string redact(std::string_view text) const;

 private:
  void add(std::string_view word);
  void add_name(std::string_view name);
  // The longest that starts at `at`, or else an empty one.
  std::string_view word_at(std::string_view text, std::size_t at) const;

  std::set<std::string, std::less<>> words_;
  std::string allowed_;
};

// Of the kernel and its headers, the command, the options, the variables, our own environment and the launch.
InputWords input_words_of(const SavedResult& reduced);

struct Anonymous {
  ReportData data;
  std::map<std::string, std::string> names;  // the user's name for each new one
  std::vector<std::string> kept;
  std::vector<std::string> warnings;
  InputWords input;  // it allows what is public or in `kept`, so the report must hold none of it
};

// Builds to prove that the failure remains. Throws UnusableTarget if not even the reduced kernel fails any more.
Anonymous anonymise(const ReportData& plain, const SavedResult& reduced, unsigned jobs, ParserClient& passes,
                    const std::stop_token& stop);

// `anonymous` has a kernel with stand-ins, which was built with `words`. This replaces its data by what is public or
// needed, and adds to its lists.
void keep_only_public_data(Anonymous& anonymous, const BuildWords& words, const Result& result);

// A program's answer to --version, as far as it is a public compiler's. Empty if it is not.
std::string public_version(const std::string& version);

// Something of the user's has got into the report, and is not listed. That is a bug of ours.
struct Leak : std::logic_error {
  using std::logic_error::logic_error;
};

// Searches the files' names and bytes, and all that is packed or encoded in them. Throws Leak.
void refuse_leaks(const FileSet& files, const InputWords& input);

struct PastedKernel {
  std::string text;
  std::vector<std::string> warnings;
};

// The headers that these words name, by the numbers of their options.
std::map<std::size_t, std::string> headers_named_by(const BuildWords& words, const SavedResult& reduced);

// The reduced kernel, with `forced` before it, and with all headers pasted in that are not the toolkit's.
PastedKernel with_private_headers(const SavedResult& reduced, const BuildWords& words, const Argv& forced,
                                  ParserClient& passes, const std::stop_token& stop);

}  // namespace clshrink
