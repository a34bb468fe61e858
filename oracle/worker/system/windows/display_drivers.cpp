// The graphics drivers' versions, from the same properties that Device Manager shows. OpenCL gives other numbers.
#include "oracle/worker/system/system.h"
#include "oracle/worker/system/windows/handle.h"

// These need windows.h, and this order.
// clang-format off
#include <setupapi.h>
#include <initguid.h>
#include <devguid.h>
#include <devpkey.h>
// clang-format on

namespace clshrink::worker {

std::string display_drivers() {
  const HDEVINFO adapters = SetupDiGetClassDevsW(&GUID_DEVCLASS_DISPLAY, nullptr, nullptr, DIGCF_PRESENT);
  if (adapters == INVALID_HANDLE_VALUE) return "";
  SP_DEVINFO_DATA adapter{.cbSize = sizeof adapter};
  const auto property = [&](const DEVPROPKEY& key) {
    wchar_t text[1024] = L"";
    DEVPROPTYPE type = 0;
    SetupDiGetDevicePropertyW(adapters, &adapter, &key, &type, reinterpret_cast<BYTE*>(text), sizeof text, nullptr, 0);
    return type == DEVPROP_TYPE_STRING ? narrow(text) : "";
  };
  std::string list;
  for (DWORD index = 0; SetupDiEnumDeviceInfo(adapters, index, &adapter); ++index) {
    if (const std::string version = property(DEVPKEY_Device_DriverVersion); !version.empty())
      list += (list.empty() ? "" : "; ") + property(DEVPKEY_Device_DeviceDesc) + ", driver version " + version;
  }
  SetupDiDestroyDeviceInfoList(adapters);
  return list;
}

}  // namespace clshrink::worker
