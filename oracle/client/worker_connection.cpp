#include "oracle/client/worker_connection.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "oracle/base/errors.h"
#include "oracle/base/text.h"
#include "oracle/diagnose/status_names.h"

namespace clshrink::oracle {
namespace {

// A busy worker sends a heartbeat every second. A first start under Wine, or a large kernel on a slow line, takes
// longer.
constexpr std::chrono::seconds patience{60};
constexpr std::size_t longest_banner = 1 << 16;

// The worker sets these for its children, but under Wine they would not reach the host's drivers.
Argv without_caches(const Argv& command) {
  Argv words{"env"};
  for (const auto& [name, value] : caches_off()) words.push_back(fmt::format("{}={}", name, value));
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

}  // namespace

std::map<std::string, std::string> caches_off() {
  return {{"POCL_KERNEL_CACHE", "0"},
          {"NEO_CACHE_PERSISTENT", "0"},
          {"CUDA_CACHE_DISABLE", "1"},
          {"MESA_SHADER_CACHE_DISABLE", "true"},
          {"AMD_COMGR_CACHE", "0"}};
}

Message Connection::ask(const Message& request, const std::stop_token& stop) {
  if (stop.stop_requested()) throw Interrupted();
  std::optional<Message> reply;
  try {
    reply = exchange(request, stop);
    if (!reply) {
      pipeline_.reset();
      reply = exchange(request, stop);
    }
  } catch (const worker::Garbled&) {
    fail("the worker's answers arrive garbled", "The command must pass bytes unchanged: ssh -T, adb shell -T.");
  } catch (const Interrupted&) {
    pipeline_.reset();
    throw;
  }
  if (!reply)
    fail("the connection to the worker was lost", "Run the same command again once the worker can be reached.");
  if (reply->has("error")) throw UnusableTarget(printable(reply->text("error")));
  // Under Wine a driver is a library of the host, and its output bypasses the worker's pipes.
  if (const std::string stray = pipeline_->take_complaints(); !stray.empty())
    reply->add("log", stray + "\n" + reply->text("log"));
  return *reply;
}

// A login banner may come before the greeting. False if the command ends without any output.
bool Connection::connect(const std::stop_token& stop) {
  pipeline_.emplace(command_.empty() ? Argv{own_file("clshrink-worker")} : without_caches(command_));
  static const RE2 greeting(std::string(worker::greeting) + R"((\d+)(\r?)\n)");
  std::string output, carriage_return;
  int version = 0;
  while (!RE2::PartialMatch(output, greeting, &version, &carriage_return)) {
    const std::string more = pipeline_->read(patience, stop);
    output += more;
    if (output.empty() && pipeline_->has_ended()) return false;
    if (more.empty() || output.size() > longest_banner) fail_to_connect(output);
  }
  if (!carriage_return.empty()) throw worker::Garbled();
  if (version != worker::protocol_version)
    fail(fmt::format("the worker speaks protocol {}, and this clshrink protocol {}", version, worker::protocol_version),
         "Use a clshrink-worker of the same version as clshrink.");
  frames_ = {};
  pipeline_->take_complaints();
  return true;
}

std::optional<Message> Connection::exchange(const Message& request, const std::stop_token& stop) {
  // Starting the worker can fail by chance, just as a connection can drop.
  if (!pipeline_ && !connect(stop) && !connect(stop)) fail_to_connect("");
  pipeline_->write(worker::frame(request.encode()));
  for (;;) {
    while (const auto frame = frames_.next()) {
      if (frame->empty()) continue;
      Message message = Message::decode(*frame);
      if (!message.has("running")) return message;
      if (on_progress) on_progress(finished_in(message, {}).cost);
      if (on_activity && !message.text("activity").empty()) on_activity(printable(message.text("activity")));
    }
    const std::string bytes = pipeline_->read(patience, stop);
    if (bytes.empty()) return std::nullopt;
    frames_.feed(bytes);
  }
}

void Connection::fail_to_connect(const std::string& output) {
  fail("no worker answers", "The command must start clshrink-worker without asking for a password.", output);
}

void Connection::fail(const std::string& what, const std::string& advice, const std::string& output) {
  pipeline_->await_end(std::chrono::milliseconds(500));
  const std::string said(trim(printable(output.substr(0, 500) + pipeline_->take_complaints().substr(0, 2000))));
  const std::optional<int> status = pipeline_->wait_status();
  pipeline_.reset();
  std::string message = what;
  if (!command_.empty()) message += fmt::format(" (`{}`)", shell_quote(command_));
  message += ". " + advice;
  if (status && *status != 0) message += fmt::format(" It {}.", how_it_ended(*status));
  if (!said.empty()) message += " It said:\n" + said;
  throw UnusableTarget(message);
}

Message work_request(std::string_view kind, const Limits& limits,
                     const std::map<std::string, std::string>& environment) {
  // A limit that is unset, or too large to represent, is treated as no limit.
  constexpr std::uint64_t max_bytes = std::uint64_t{1} << 60;
  constexpr double max_seconds = 1e8;
  const std::uint64_t bytes = limits.memory.count == 0 ? max_bytes : std::min(limits.memory.count, max_bytes);
  const double seconds = limits.time.count() <= 0 ? max_seconds : std::min(limits.time.count(), max_seconds);

  Message request;
  request.add("kind", kind).add("memory_limit", static_cast<std::int64_t>(bytes));
  request.add("time_limit", static_cast<std::int64_t>(seconds * 1e6));
  for (const auto& [name, value] : environment) request.add("environment", fmt::format("{}={}", name, value));
  return request;
}

ProcessResult finished_in(const Message& reply, Seconds wall_time) {
  static const std::map<std::string, Ending> endings = {{"signalled", Ending::signalled},
                                                        {"memory_limit", Ending::memory_limit},
                                                        {"time_limit", Ending::time_limit},
                                                        {"scratch_limit", Ending::scratch_limit}};
  const auto ending = endings.find(reply.text("ending"));
  return {ending == endings.end() ? Ending::exited : ending->second, static_cast<int>(reply.number("code")),
          reply.text("log"),
          Cost{Bytes{static_cast<std::uint64_t>(reply.number("peak"))},
               std::chrono::microseconds(reply.number("cpu_time")), wall_time}};
}

}  // namespace clshrink::oracle
