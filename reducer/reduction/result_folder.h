// A result folder while one reduction holds it.
#pragma once

#include <memory>

#include "reducer/files.h"
#include "reducer/reduction/input.h"
#include "reducer/reduction/result.h"

namespace clshrink {

class ResultFolder {
 public:
  // Makes and locks it. Throws BadInput if it is in use, or holds anything but a reduction of this same job.
  ResultFolder(std::filesystem::path path, const Job& job);

  const std::filesystem::path& path() const { return path_; }
  bool is_resumed() const { return is_resumed_; }

  Result& result() { return result_; }
  void write() const { write_result(path_, result_); }

  // Copies the input, so that the folder stands alone from here on.
  void begin(const Input& input, const oracle::Limits& default_limits);
  Input stored_input(PassesProcess& passes) const;

  // `text` is `kernel` exactly as it was built for `verdict`. It never replaces a smaller one from an earlier run.
  void save(const passes::Kernel& kernel, const std::string& text, const oracle::Verdict& verdict);
  // The saved kernel has stopped failing, so that the next one replaces it whatever its size.
  void distrust() { result_.after = {}; }

  void keep_other_failure(const std::string& text, const oracle::Verdict& verdict);

  // Leaves nothing behind, unless a kernel has been saved.
  void discard_if_empty();

 private:
  void refuse_another_job(const Job& job) const;

  std::filesystem::path path_;
  bool was_there_;
  bool is_resumed_ = false;
  std::unique_ptr<OpenFile> lock_;
  Result result_;
};

Extent extent_of(const passes::Kernel& kernel, const std::string& text);

}  // namespace clshrink
