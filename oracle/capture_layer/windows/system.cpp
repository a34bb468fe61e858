#include "oracle/capture_layer/system.h"

#include <system_error>

#include "oracle/worker/system/windows/modules.h"

namespace clshrink::oracle::capture {

namespace fs = std::filesystem;
using worker::narrow, worker::wide;

fs::path path_from(const std::string& name) { return wide(name); }

std::FILE* open_file(const fs::path& file, bool for_writing) {
  return _wfopen(file.c_str(), for_writing ? L"wbN" : L"rbN");
}

// Not a lock on a file, since the folder may lie in WSL, whose shares have none. Windows also frees a mutex whose
// thread has died.
FolderLock::FolderLock(const fs::path& folder) {
  const std::wstring name = L"clshrink-capture-" + std::to_wstring(fs::hash_value(folder));
  const HANDLE mutex = CreateMutexW(nullptr, FALSE, name.c_str());
  if (mutex == nullptr)
    throw std::system_error(GetLastError(), std::system_category(), "cannot lock " + folder.string());
  WaitForSingleObject(mutex, INFINITE);
  handle_ = reinterpret_cast<std::intptr_t>(mutex);
}

FolderLock::~FolderLock() {
  const worker::Handle mutex(reinterpret_cast<HANDLE>(handle_));
  ReleaseMutex(mutex.get());
}

// Not from our C runtime, whose copy misses what the program sets through another.
Environment programs_environment() {
  Environment environment;
  wchar_t* block = GetEnvironmentStringsW();
  for (const wchar_t* entry = block; *entry != L'\0'; entry += std::wcslen(entry) + 1) {
    const std::string setting = narrow(entry);
    const std::size_t equals = setting.find('=');
    environment.emplace(setting.substr(0, equals), setting.substr(equals + 1));
  }
  FreeEnvironmentStringsW(block);
  return environment;
}

std::string program_name() { return worker::modules_of(GetCurrentProcess()).at(0).file; }

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> files = worker::own_dlls();
  std::erase_if(files, [](const std::string& file) { return file.ends_with(R"(\capture\OpenCL.dll)"); });
  return files;
}

// A DLL is told of the exit only after Windows has ended all other threads, so the mutex may stay locked for ever.
void at_programs_exit(void (*action)(), std::mutex& /*mutex*/) {
  static const auto saved_action = action;
  static const DWORD programs_thread = GetCurrentThreadId();
  std::atexit([] {
    if (GetCurrentThreadId() == programs_thread) saved_action();
  });
}

}  // namespace clshrink::oracle::capture
