// The program and the DLLs in a process. The capture layer uses this too.
#pragma once

#include <cstdint>
#include <vector>

#include "oracle/worker/system/windows/handle.h"

// It needs windows.h.
#include <psapi.h>

namespace clshrink::worker {

struct Module {
  std::string file;
  std::uint64_t base = 0, size = 0;
};

// The program comes first. Empty while the process is still starting.
inline std::vector<Module> modules_of(HANDLE process) {
  std::vector<HMODULE> handles(4096);
  DWORD bytes = 0;
  if (!EnumProcessModulesEx(process, handles.data(), handles.size() * sizeof(HMODULE), &bytes, LIST_MODULES_ALL))
    return {};
  handles.resize(std::min(handles.size(), bytes / sizeof(HMODULE)));
  std::vector<Module> modules;
  std::wstring name(1 << 15, L'\0');
  for (const HMODULE handle : handles) {
    MODULEINFO place{};
    const DWORD length = GetModuleFileNameExW(process, handle, name.data(), name.size());
    if (length > 0 && GetModuleInformation(process, handle, &place, sizeof place))
      modules.push_back({narrow({name.data(), length}), reinterpret_cast<std::uint64_t>(handle), place.SizeOfImage});
  }
  return modules;
}

inline std::vector<std::string> own_dlls() {
  std::vector<std::string> files;
  for (Module& module : modules_of(GetCurrentProcess()))
    if (module.base != reinterpret_cast<std::uint64_t>(GetModuleHandleW(nullptr)))
      files.push_back(std::move(module.file));
  return files;
}

}  // namespace clshrink::worker
