// Our end of the worker's protocol. The worker starts with the first request, and again after it was lost.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stop_token>

#include "oracle/client/child_pipes.h"
#include "oracle/client/process.h"
#include "oracle/worker/protocol/message.h"

namespace clshrink::oracle {

using worker::Message;

class Connection {
 public:
  // `command` runs the worker elsewhere; empty for this machine's.
  explicit Connection(Argv command = {}) : command_(std::move(command)) {}

  // Throws UnusableTarget if the worker cannot be reached or cannot do it, and Interrupted.
  Message ask(const Message& request, const std::stop_token& stop);

  // Is told every second what a request with the field "progress" has used.
  std::function<void(const Cost&)> on_progress;
  // The same for what the child says it is doing.
  std::function<void(const std::string&)> on_activity;

 private:
  bool connect(const std::stop_token& stop);
  std::optional<Message> exchange(const Message& request, const std::stop_token& stop);
  [[noreturn]] void fail_to_connect(const std::string& output);
  [[noreturn]] void fail(const std::string& what, const std::string& advice, const std::string& output = "");

  Argv command_;
  std::optional<ChildPipes> pipeline_;
  worker::FrameReader frames_;
};

// The environment that turns off drivers' caches, which hide failures and fill the disk.
std::map<std::string, std::string> caches_off();

// The fields that every request for a child's work has.
Message work_request(std::string_view kind, const Limits& limits,
                     const std::map<std::string, std::string>& environment);

// How the child ended, by the reply to such a request. One that has answered counts as having exited with 0.
ProcessResult finished_in(const Message& reply, Seconds wall_time);

}  // namespace clshrink::oracle
