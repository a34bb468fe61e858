// A result folder while one reduction holds it.
#pragma once

#include <functional>
#include <memory>

#include "reducer/engine/input/input.h"
#include "reducer/engine/result/result.h"
#include "reducer/support/storage/files.h"

namespace clshrink {

class ResultFolder {
 public:
  using Note = std::function<void(const std::string&)>;

  // Makes and locks it. Throws BadInput if it is in use, or holds anything but a reduction of the same spec.
  ResultFolder(std::filesystem::path path, const BuildSpec& spec, Note note);

  const std::filesystem::path& path() const { return path_; }
  bool is_resumed() const { return is_resumed_; }

  Result& result() { return result_; }
  void write() const { write_file(path_ / result_file::summary, summary_text(result_)); }
  // The text of reduced.cl; empty until there is one.
  const std::string& saved_text() const { return saved_text_; }

  // The user's launch, or the folder's copy of it.
  void load_launch(const std::stop_token& stop);
  // Copies the input, so that the folder stands alone from here on.
  void begin(const Input& input, const Limits& default_limits);
  Input stored_input(ParserClient& passes) const;

  // `text` is `kernel` exactly as it was built for `verdict`. It never replaces a smaller one from an earlier run.
  void save(const passes::Kernel& kernel, const std::string& text, const oracle::Verdict& verdict,
            std::optional<GrowthLaw> law = {}, std::optional<std::size_t> tokens = {});

  // A shorter command under which the saved kernel fails too, and what the compiler says under it.
  void save_command(Argv command, const std::string& log);
  void save_launch(const oracle::LaunchData& smallest, const oracle::Verdict& verdict);

  // The next kernel replaces the saved one whatever its size, as when that has stopped failing.
  void distrust() { is_trusted_ = false; }

  // Takes the verdict of a new build of the saved kernel: nothing if that did not show the failure.
  void reconfirm(const std::optional<oracle::Verdict>& verdict) {
    is_trusted_ = verdict.has_value();
    if (verdict) result_.verdict = *verdict;
  }

  void keep_other_failure(const std::string& text, const oracle::Verdict& verdict);

  // Removes what begin() and the first builds wrote, unless a kernel has been saved, or keep() has been called.
  void discard_if_empty();
  void keep() { is_kept_ = true; }

 private:
  void refuse_another_spec(const BuildSpec& spec) const;
  std::vector<std::string> kernel_files() const;

  std::filesystem::path path_;
  bool was_there_;
  Note note_;
  bool is_resumed_ = false, is_trusted_ = false, is_kept_ = false;
  std::string saved_text_;
  std::unique_ptr<OpenFile> lock_;
  Result result_;
};

Extent extent_of(const passes::Kernel& kernel, const std::string& text);

}  // namespace clshrink
