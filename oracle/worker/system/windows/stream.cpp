#include "oracle/worker/system/windows/stream.h"

#include <io.h>

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "oracle/worker/system/system.h"
#include "oracle/worker/system/windows/handle.h"

namespace clshrink::worker {
namespace {

// Windows cannot wait on an inherited pipe, so a thread reads it.
struct Inbox {
  std::mutex mutex;
  std::condition_variable changed;
  std::string bytes;
  bool ended = false;
};

Inbox& inbox = *new Inbox;  // never destroyed: the thread outlives main()
HANDLE output = nullptr;

HANDLE private_copy(DWORD standard_stream) {
  HANDLE copy = nullptr;
  DuplicateHandle(GetCurrentProcess(), GetStdHandle(standard_stream), GetCurrentProcess(), &copy, 0, FALSE,
                  DUPLICATE_SAME_ACCESS);
  SetHandleInformation(GetStdHandle(standard_stream), HANDLE_FLAG_INHERIT, 0);
  return copy;
}

void fill_inbox(HANDLE input) {
  for (bool ended = false; !ended; inbox.changed.notify_one()) {
    const std::string bytes = read_some(input, 1 << 16);
    const std::lock_guard lock(inbox.mutex);
    inbox.bytes += bytes;
    ended = inbox.ended = bytes.empty();
  }
}

}  // namespace

void open_stream_as_supervisor() {
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);  // children inherit it: a crash opens no dialog
  output = private_copy(STD_OUTPUT_HANDLE);
  std::thread(fill_inbox, private_copy(STD_INPUT_HANDLE)).detach();
}

void open_stream_as_driver() {
  open_stream_as_supervisor();
  _dup2(2, 1);
  SetStdHandle(STD_OUTPUT_HANDLE, GetStdHandle(STD_ERROR_HANDLE));
}

std::string read_stream() {
  std::unique_lock lock(inbox.mutex);
  inbox.changed.wait(lock, [] { return inbox.ended || !inbox.bytes.empty(); });
  if (inbox.bytes.empty()) throw Abandoned{};
  return std::exchange(inbox.bytes, {});
}

void write_stream(std::string_view bytes) {
  if (!write_all(output, bytes)) throw Abandoned{};
}

bool stream_has_ended() {
  const std::lock_guard lock(inbox.mutex);
  return inbox.ended;
}

}  // namespace clshrink::worker
