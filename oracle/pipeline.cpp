#include "oracle/pipeline.h"

#define BOOST_PROCESS_USE_STD_FS
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <boost/optional.hpp>  // Boost.Process 1.81 needs it, and does not include it
#include <boost/process/v2/process.hpp>
#include <csignal>
#include <optional>
#include <utility>

#include "oracle/errors.h"
#include "oracle/worker/linux/descriptor.h"

namespace clshrink::oracle {
namespace {

namespace asio = boost::asio;
namespace process = boost::process::v2;
using namespace std::chrono_literals;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;

constexpr std::size_t longest_complaint = 1 << 14;

// Not by Boost's launchers: they allocate between fork and exec, when another thread may have held the allocator's
// lock.
pid_t spawn(Words command, const std::array<int, 3>& streams) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // By way of high numbers, in case we were started with a standard stream closed and a pipe took its place.
  std::vector<worker::Descriptor> copies;
  for (int number = 0; const int stream : streams)
    posix_spawn_file_actions_adddup2(&actions, copies.emplace_back(fcntl(stream, F_DUPFD_CLOEXEC, 3)).get(), number++);
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);

  // In a session of its own, the child is spared the terminal's Ctrl-C: there is a last build to make after that.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);

  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return child;
  throw UnusableTarget(fmt::format("cannot run {}: {}. Install it, or give its full path.", command.front(),
                                   std::generic_category().message(error)));
}

}  // namespace

struct Pipeline::State {
  asio::io_context context{1};
  asio::posix::stream_descriptor input{context}, output{context}, errors{context};
  worker::Descriptor input_reader;  // held, so that writing to a dead child raises no SIGPIPE
  std::optional<process::process> child;
  std::array<char, 1 << 16> output_buffer{}, error_buffer{};
  std::string unread, complaints;
  bool output_closed = false, exited = false;

  template <class Take>
  void keep_reading(asio::posix::stream_descriptor& stream, std::array<char, 1 << 16>& buffer, Take take) {
    stream.async_read_some(asio::buffer(buffer), [this, &stream, &buffer, take](error_code error, std::size_t size) {
      take(std::string_view(buffer.data(), size));
      if (!error) keep_reading(stream, buffer, take);
    });
  }

  void listen() {
    keep_reading(output, output_buffer, [this](std::string_view bytes) {
      unread += bytes;
      output_closed = bytes.empty();
    });
    keep_reading(errors, error_buffer, [this](std::string_view bytes) {
      complaints += bytes;
      complaints.erase(0, complaints.size() - std::min(complaints.size(), longest_complaint));
    });
    child->async_wait([this](error_code /*error*/, int /*status*/) { exited = true; });
  }

  template <class Condition>
  void run_until(Condition done, Clock::duration at_most) {
    const auto deadline = Clock::now() + at_most;
    while (!done() && context.run_one_until(deadline) > 0) {
    }
    context.poll();  // we may have been suspended past the deadline, with output waiting
  }
};

Pipeline::Pipeline(const Words& command) : state_(std::make_unique<State>()) {
  worker::Pipe input, output, errors;
  state_->child.emplace(state_->context.get_executor(),
                        spawn(command, {input.reader.get(), output.writer.get(), errors.writer.get()}));
  state_->input.assign(input.writer.release());
  state_->output.assign(output.reader.release());
  state_->errors.assign(errors.reader.release());
  state_->input_reader = std::move(input.reader);
  state_->listen();
}

Pipeline::~Pipeline() {
  error_code ignored;
  state_->input.close(ignored);
  await_end(3s);
  if (!state_->exited) kill(-state_->child->id(), SIGKILL);
}

void Pipeline::write(std::string bytes) {
  const auto kept = std::make_shared<std::string>(std::move(bytes));
  asio::async_write(state_->input, asio::buffer(*kept), [kept](error_code /*error*/, std::size_t /*size*/) {});
}

std::string Pipeline::read(std::chrono::seconds patience, const std::stop_token& stop) {
  const std::stop_callback wake(stop, [&] { asio::post(state_->context, [] {}); });
  state_->run_until([&] { return !state_->unread.empty() || has_ended() || stop.stop_requested(); }, patience);
  if (stop.stop_requested()) throw Interrupted();
  return std::exchange(state_->unread, {});
}

bool Pipeline::has_ended() const { return state_->output_closed || state_->exited; }

std::string Pipeline::take_complaints() { return std::exchange(state_->complaints, {}); }

void Pipeline::await_end(std::chrono::milliseconds at_most) {
  state_->run_until([&] { return state_->exited; }, at_most);
}

}  // namespace clshrink::oracle
