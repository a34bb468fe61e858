// Makes the layer an OpenCL.dll of its own, since old drivers ship a loader that has no layers. Each function goes
// through the layer to the system's OpenCL.dll.
#include "oracle/capture_layer/hooks.h"
#include "oracle/capture_layer/system.h"
#include "oracle/worker/system/windows/handle.h"

namespace clshrink::oracle::capture {
namespace {

// For a function that the system's older loader lacks.
template <typename Result, typename... Arguments>
Result unsupported(Arguments... /*arguments*/) {
  if constexpr (std::is_same_v<Result, cl_int>) return CL_INVALID_OPERATION;
  return Result();
}

template <typename Result, typename... Arguments>
void look_up(HMODULE loader, const char* name, Result (*&function)(Arguments...)) {
  void* found = reinterpret_cast<void*>(GetProcAddress(loader, name));
  function = found != nullptr ? reinterpret_cast<Result (*)(Arguments...)>(found) : unsupported<Result, Arguments...>;
}

// The one that the program would have got without us.
HMODULE load_programs_loader() {
  const std::filesystem::path own = path_from(program_name()).replace_filename("OpenCL.dll");
  std::wstring folder(MAX_PATH, L'\0');
  folder.resize(GetSystemDirectoryW(folder.data(), MAX_PATH));
  return LoadLibraryW(std::filesystem::exists(own) ? own.c_str() : (folder + L"\\OpenCL.dll").c_str());
}

struct Tables {
  Tables() {
    const HMODULE loader = load_programs_loader();
#define FUNCTION(name) look_up(loader, #name, system.name);
#include "opencl_functions.inc"
#undef FUNCTION
    cl_uint entries = sizeof system / sizeof(void*);
    is_polled = true;
    clInitLayer(entries, &system, &entries, &layer);
    // A program may free us and load us again, and what the layer knows must outlast that.
    HMODULE own = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                       reinterpret_cast<const wchar_t*>(this), &own);
  }

  cl_icd_dispatch system{};
  const cl_icd_dispatch* layer = &system;
};

// At the first call, since a DLL may not load another while it is being loaded.
const Tables& tables() {
  static const Tables made;
  return made;
}

template <auto function, typename Result, typename... Arguments>
Result forward(Arguments... arguments) {
  const struct Poll {
    ~Poll() { poll_launches(); }
  } after_the_call;
  const auto hook = tables().layer->*function;
  return (hook != nullptr ? hook : tables().system.*function)(arguments...);
}

}  // namespace

// C++ cannot give a template's function a name of our choice, so each export is one jump.
#define FUNCTION(name)                                                                               \
  extern "C" const decltype(cl_icd_dispatch::name) forward_##name = forward<&cl_icd_dispatch::name>; \
  asm(".text; .globl " #name "; " #name ": jmp *forward_" #name "(%rip)");
#include "opencl_functions.inc"

}  // namespace clshrink::oracle::capture
