#pragma once

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <memory>
#include <string>
#include <string_view>

namespace clshrink::worker {

struct CloseIt {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, CloseIt>;

// Empty at the end of the stream.
inline std::string read_some(HANDLE stream, DWORD at_most) {
  std::string bytes(at_most, '\0');
  DWORD size = 0;
  bytes.resize(ReadFile(stream, bytes.data(), at_most, &size, nullptr) ? size : 0);
  return bytes;
}

inline bool write_all(HANDLE stream, std::string_view bytes) {
  for (DWORD size = 0; !bytes.empty(); bytes.remove_prefix(size))
    if (!WriteFile(stream, bytes.data(), static_cast<DWORD>(bytes.size()), &size, nullptr)) return false;
  return true;
}

inline std::wstring wide(const std::string& text) {
  std::wstring result(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  result.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, result.data(), size));
  return result;
}

inline std::string narrow(std::wstring_view text) {
  std::string result(3 * text.size(), '\0');
  result.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), result.data(),
                                    static_cast<int>(result.size()), nullptr, nullptr));
  return result;
}

}  // namespace clshrink::worker
