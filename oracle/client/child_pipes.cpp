#include "oracle/client/child_pipes.h"

#define BOOST_PROCESS_USE_STD_FS
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <boost/optional.hpp>  // Boost.Process 1.81 needs it, and does not include it
#include <boost/process/v2/process.hpp>
#include <csignal>
#include <utility>

#include "oracle/base/errors.h"
#include "oracle/client/spawn.h"
#include "oracle/worker/system/linux/descriptor.h"

namespace clshrink::oracle {
namespace {

namespace asio = boost::asio;
namespace process = boost::process::v2;
using namespace std::chrono_literals;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;

constexpr std::size_t longest_complaint = 1 << 14;

// The child is detached from the terminal, so that it survives Ctrl-C and can run the last confirming build.
pid_t start_child(const Argv& command, const std::array<int, 3>& streams) try {
  return spawn_apart(command, streams);
} catch (const std::system_error& error) {
  throw UnusableTarget(
      fmt::format("cannot run {}: {}. Install it, or give its full path.", command.front(), error.code().message()));
}

}  // namespace

struct ChildPipes::State {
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

ChildPipes::ChildPipes(const Argv& command) : state_(std::make_unique<State>()) {
  worker::Pipe input, output, errors;
  state_->child.emplace(state_->context.get_executor(),
                        start_child(command, {input.reader.get(), output.writer.get(), errors.writer.get()}));
  state_->input.assign(input.writer.release());
  state_->output.assign(output.reader.release());
  state_->errors.assign(errors.reader.release());
  state_->input_reader = std::move(input.reader);
  state_->listen();
}

ChildPipes::~ChildPipes() {
  error_code ignored;
  state_->input.close(ignored);
  await_end(3s);
  if (!state_->exited) kill(-state_->child->id(), SIGKILL);
}

void ChildPipes::write(std::string bytes) {
  const auto kept = std::make_shared<std::string>(std::move(bytes));
  asio::async_write(state_->input, asio::buffer(*kept), [kept](error_code /*error*/, std::size_t /*size*/) {});
}

std::string ChildPipes::read(std::chrono::seconds patience, const std::stop_token& stop) {
  const std::stop_callback wake(stop, [&] { asio::post(state_->context, [] {}); });
  state_->run_until([&] { return !state_->unread.empty() || has_ended() || stop.stop_requested(); }, patience);
  if (stop.stop_requested()) throw Interrupted();
  return std::exchange(state_->unread, {});
}

bool ChildPipes::has_ended() const { return state_->output_closed || state_->exited; }

std::optional<int> ChildPipes::wait_status() const {
  return state_->exited ? std::optional(state_->child->native_exit_code()) : std::nullopt;
}

std::string ChildPipes::take_complaints() { return std::exchange(state_->complaints, {}); }

void ChildPipes::await_end(std::chrono::milliseconds at_most) {
  state_->run_until([&] { return state_->exited; }, at_most);
}

}  // namespace clshrink::oracle
