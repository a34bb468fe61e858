// Prints the stack of an exception that nobody handles, in the form that glibc does.
#include <cstdio>

#include "oracle/worker/protocol/message.h"
#include "oracle/worker/system/system.h"
#include "oracle/worker/system/windows/handle.h"

namespace clshrink::worker {
namespace {

void print_frame(void* address) {
  HMODULE module = nullptr;
  char name[MAX_PATH] = "";
  if (!GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, static_cast<const char*>(address), &module)) return;
  GetModuleFileNameA(module, name, sizeof name);
  const auto place = reinterpret_cast<unsigned long long>(address);
  std::fprintf(stderr, "%s(+0x%llx) [0x%llx]\n", name, place - reinterpret_cast<unsigned long long>(module), place);
}

LONG WINAPI on_exception(EXCEPTION_POINTERS* exception) {
  const DWORD code = exception->ExceptionRecord->ExceptionCode;
  std::fprintf(stderr, "\n%sexception 0x%08lX:\n", stack_heading.data(), code);
  void* frames[256];
  const int count = RtlCaptureStackBackTrace(0, std::size(frames), frames, nullptr);
  for (int i = 0; i < count; ++i) print_frame(frames[i]);
  TerminateProcess(GetCurrentProcess(), code);
  return EXCEPTION_EXECUTE_HANDLER;
}

}  // namespace

void prepare_for_stacks() {}

void print_stack_on_crash() {
  ULONG spare_stack = 1 << 16;
  SetThreadStackGuarantee(&spare_stack);
  SetUnhandledExceptionFilter(on_exception);
}

}  // namespace clshrink::worker
