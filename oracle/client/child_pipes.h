// A child process with pipes for its standard input, output and error. The one user of Boost.Process and Asio.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "oracle/base/shell_words.h"

namespace clshrink::oracle {

class ChildPipes {
 public:
  explicit ChildPipes(const Argv& command);  // throws UnusableTarget
  // Closes the child's input, and gives it time to clean up before it is killed.
  ~ChildPipes();

  // Goes on in the background of read(). One at a time.
  void write(std::string bytes);
  // The next output. Empty if the child has ended, or was silent for `patience`. Throws Interrupted.
  std::string read(std::chrono::seconds patience, const std::stop_token& stop);

  bool has_ended() const;
  std::optional<int> wait_status() const;  // once it has exited
  // The last of its standard error since the previous call.
  std::string take_complaints();
  void await_end(std::chrono::milliseconds at_most);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clshrink::oracle
