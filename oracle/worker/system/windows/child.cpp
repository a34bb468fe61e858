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

// As the C runtime splits it: backslashes are doubled only before a quote.
std::wstring quoted(const std::wstring& word) {
  if (!word.empty() && word.find_first_of(L" \t\n\"") == std::wstring::npos) return word;
  std::wstring result = L"\"";
  std::size_t backslashes = 0;
  for (const wchar_t c : word) {
    if (c == L'"') result.append(backslashes + 1, L'\\');
    backslashes = c == L'\\' ? backslashes + 1 : 0;
    result += c;
  }
  return result.append(backslashes, L'\\') + L'"';
}

std::wstring command_line(const Spawn& spawn) {
  if (spawn.role == Role::driver) return quoted(file_holding(nullptr).wstring()) + L" --driver";
  std::wstring line;
  for (const std::string& word : spawn.command) line += (line.empty() ? L"" : L" ") + quoted(wide(word));
  return line;
}

// Children inherit ours. A worker serves one target, so nothing stale is left for the next.
void set_environment(const std::vector<std::string>& settings) {
  for (const std::string& setting : settings) {
    const auto equals = setting.find('=');
    SetEnvironmentVariableW(wide(setting.substr(0, equals)).c_str(), wide(setting.substr(equals + 1)).c_str());
  }
}

}  // namespace

struct Child::State {
  Job job;
  Handle process, requests, answers, log;
  std::jthread sender;  // a write blocks until the child reads
};

Child::Child(const Spawn& spawn) : state_(std::make_unique<State>()) {
  Pipe requests, answers, log;
  STARTUPINFOW startup{.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES};
  startup.hStdInput = inheritable(requests.reader);
  startup.hStdOutput = inheritable(spawn.role == Role::command ? log.writer : answers.writer);
  startup.hStdError = inheritable(log.writer);
  set_environment(spawn.environment);
  PROCESS_INFORMATION started{};
  if (!CreateProcessW(nullptr, command_line(spawn).data(), nullptr, nullptr, TRUE, CREATE_SUSPENDED | DETACHED_PROCESS,
                      nullptr, spawn.folder.c_str(), &startup, &started))
    throw std::runtime_error("cannot run " + (spawn.command.empty() ? "clshrink-worker" : spawn.command[0]) +
                             ": Windows error " + std::to_string(GetLastError()) +
                             ". Install it, or give its full path.");
  const Handle thread(started.hThread);
  state_->process.reset(started.hProcess);
  state_->job.adopt(started.hProcess);
  ResumeThread(thread.get());
  if (spawn.role != Role::command) state_->requests = std::move(requests.writer);
  state_->answers = std::move(answers.reader);
  state_->log = std::move(log.reader);
}

Child::~Child() {
  state_->job.end();
  WaitForSingleObject(state_->process.get(), 10'000);
}

void Child::send(std::string_view bytes) {
  state_->sender = std::jthread(write_all, state_->requests.get(), std::string(bytes));
}

Child::Updates Child::wait(std::chrono::milliseconds at_most) {
  if (stream_has_ended()) throw Abandoned{};
  Updates news;
  DWORD code = 0;
  if (WaitForSingleObject(state_->process.get(), static_cast<DWORD>(at_most.count())) == WAIT_OBJECT_0 &&
      GetExitCodeProcess(state_->process.get(), &code)) {
    // A process that dies of an exception has the exception's code, which has the top bit set. So has exit(-1).
    const bool exception = code >= 0x80000000 && code < 0xFFFF0000;
    news.exit = Exit{exception, static_cast<std::int32_t>(code)};
    state_->job.end();
  }
  // The answer is read first, so that all that was logged before it comes with it.
  news.answer = drain(state_->answers);
  news.log = drain(state_->log);
  return news;
}

Usage Child::usage() { return state_->job.usage(); }

void Child::forget_peak() { state_->job.forget_peak(); }

}  // namespace clshrink::worker
