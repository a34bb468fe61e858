#include <stdexcept>
#include <thread>

#include "oracle/worker/system/system.h"
#include "oracle/worker/system/windows/handle.h"
#include "oracle/worker/system/windows/job.h"
#include "oracle/worker/system/windows/stream.h"

namespace clshrink::worker {
namespace {

struct Pipe {
  Pipe() {
    HANDLE ends[2];
    if (!CreatePipe(&ends[0], &ends[1], nullptr, 1 << 20)) throw std::runtime_error("cannot make a pipe");
    reader.reset(ends[0]);
    writer.reset(ends[1]);
  }

  Handle reader, writer;
};

HANDLE inheritable(const Handle& handle) {
  SetHandleInformation(handle.get(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  return handle.get();
}

std::string drain(const Handle& pipe) {
  DWORD waiting = 0;
  PeekNamedPipe(pipe.get(), nullptr, 0, nullptr, &waiting, nullptr);
  return waiting > 0 ? read_some(pipe.get(), waiting) : "";
}

}  // namespace

struct Child::State {
  // Gives the stack if the child has crashed.
  std::string wait_for_end(std::chrono::milliseconds at_most) const {
    if (is_debugged) return debug(process.get(), at_most);
    WaitForSingleObject(process.get(), static_cast<DWORD>(at_most.count()));
    return "";
  }

  Job job;
  Handle process, requests, answers, log;
  bool is_debugged = false;
  std::jthread sender;  // a write blocks until the child reads
};

Child::Child(const Spawn& spawn) : state_(std::make_unique<State>()) {
  Pipe requests, answers, log;
  STARTUPINFOW startup{.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES};
  startup.hStdInput = inheritable(requests.reader);
  startup.hStdOutput = inheritable(spawn.role == Role::command ? log.writer : answers.writer);
  startup.hStdError = inheritable(log.writer);
  set_environment(spawn.environment);  // a worker serves one target, so nothing stale is left for the next
  const std::vector<std::string> driver{file_holding(nullptr).string(), "--driver"};
  // A command is not debugged, since that would turn off its own report of a crash.
  state_->is_debugged = spawn.role == Role::driver;
  set_environment({"_NO_DEBUG_HEAP=1"});  // a debugged process otherwise gets a slower and larger heap
  // The child gets a hidden console. If it had none, Windows would open a window for each program that it starts.
  const DWORD flags = CREATE_NO_WINDOW | (state_->is_debugged ? DEBUG_ONLY_THIS_PROCESS : 0);
  state_->process =
      state_->job.start(spawn.role == Role::driver ? driver : spawn.command, startup, flags, spawn.folder.c_str());
  if (spawn.role != Role::command) state_->requests = std::move(requests.writer);
  state_->answers = std::move(answers.reader);
  state_->log = std::move(log.reader);
}

Child::~Child() {
  state_->job.end();
  state_->wait_for_end(std::chrono::seconds(10));
}

void Child::send(std::string_view bytes) {
  state_->sender = std::jthread(write_all, state_->requests.get(), std::string(bytes));
}

Child::Updates Child::wait(std::chrono::milliseconds at_most) {
  if (stream_has_ended()) throw Abandoned{};
  Updates news;
  const std::string stack = state_->wait_for_end(at_most);
  DWORD code = 0;
  if (WaitForSingleObject(state_->process.get(), 0) == WAIT_OBJECT_0 &&
      GetExitCodeProcess(state_->process.get(), &code)) {
    news.exit = Exit{is_exception(code), static_cast<std::int32_t>(code)};
    state_->job.end();
  }
  // The answer is read first, so that all that was logged before it comes with it.
  news.answer = drain(state_->answers);
  news.log = drain(state_->log) + stack;
  return news;
}

Usage Child::usage() { return state_->job.usage(); }

void Child::forget_peak() { state_->job.forget_peak(); }

// Windows gives a process no way to see which files its children open, so no build is observed there.
std::optional<UsedFiles> Child::used_files() const { return std::nullopt; }

}  // namespace clshrink::worker
