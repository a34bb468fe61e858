// Facts about this machine, its libraries and its folder for temporary files.
#include "oracle/worker/system/system.h"
#include "oracle/worker/system/windows/modules.h"
#include "oracle/worker/system/windows/wine.h"

namespace clshrink::worker {

namespace fs = std::filesystem;

fs::path make_scratch_folder() {
  static const fs::path parent = fs::temp_directory_path();  // before TEMP is changed for our children
  const std::string name = "clshrink-scratch-" + std::to_string(GetCurrentProcessId()) + "-";
  for (auto number = GetTickCount64();; ++number)
    if (fs::path folder = parent / (name + std::to_string(number)); fs::create_directory(folder)) return folder;
}

std::string variable(const char* name) {
  const wchar_t* value = _wgetenv(wide(name).c_str());
  return value != nullptr ? narrow(value) : "";
}

std::string wine_version() {
  void* get_version = find_symbol(load_library({"ntdll.dll"}), "wine_get_version");
  return get_version != nullptr ? reinterpret_cast<const char* (*)()>(get_version)() : "";
}

std::string describe_system() {
  // GetVersionEx() tells a program with no manifest that it runs on Windows 8.
  void* ntdll = load_library({"ntdll.dll"});
  OSVERSIONINFOW version{.dwOSVersionInfoSize = sizeof version};
  reinterpret_cast<LONG(WINAPI*)(OSVERSIONINFOW*)>(find_symbol(ntdll, "RtlGetVersion"))(&version);
  std::string text = "Windows " + std::to_string(version.dwMajorVersion) + "." +
                     std::to_string(version.dwMinorVersion) + " build " + std::to_string(version.dwBuildNumber);
  if (is_under_wine()) text += ", under Wine " + wine_version();
  return text;
}

std::uint64_t free_memory() {
  MEMORYSTATUSEX memory{.dwLength = sizeof memory};
  GlobalMemoryStatusEx(&memory);
  return memory.ullAvailPhys;
}

std::vector<std::string> missing_protections() {
  return {"the compiler can write outside its folder and use the network: the worker has no sandbox on Windows"};
}

void* load_library(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    // The DLLs that it needs may lie beside it.
    const DWORD search = fs::path(wide(name)).is_absolute() ? LOAD_WITH_ALTERED_SEARCH_PATH : 0;
    if (HMODULE library = LoadLibraryExW(wide(name).c_str(), nullptr, search)) return library;
  }
  return nullptr;
}

void* find_symbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

std::vector<std::string> loaded_libraries() { return own_dlls(); }
std::vector<std::string> drivers_that_do_not_load() { return {}; }
std::vector<std::string> own_variables() { return {}; }
std::string state_of(const std::string& /*use*/) { return "unknown"; }

// For null, the worker's own file.
fs::path file_holding(void* symbol) {
  HMODULE module = nullptr;
  if (symbol != nullptr)
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, static_cast<const wchar_t*>(symbol), &module);
  std::wstring name(1 << 15, L'\0');
  name.resize(GetModuleFileNameW(module, name.data(), static_cast<DWORD>(name.size())));
  return name;
}

}  // namespace clshrink::worker
