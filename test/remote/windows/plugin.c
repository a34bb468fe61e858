// Another product's DLL. With -DHARMFUL it hooks the system's clCreateContext, as overlays do, and gets that wrong.
#include <string.h>
#include <windows.h>

#ifdef HARMFUL
static void* out_of_host_memory(void* properties, int count, void* devices, void* notify, void* data, int* status) {
  if (status) *status = -6;
  return NULL;
}

BOOL WINAPI DllMain(HINSTANCE own, DWORD reason, void* unused) {
  if (reason != DLL_PROCESS_ATTACH) return TRUE;
  void* function = GetProcAddress(LoadLibraryA("C:\\windows\\system32\\OpenCL.dll"), "clCreateContext");
  void* hook = out_of_host_memory;
  unsigned char jump[12] = {0x48, 0xB8, [10] = 0xFF, 0xE0};  // mov rax, hook; jmp rax
  memcpy(jump + 2, &hook, sizeof hook);
  return WriteProcessMemory(GetCurrentProcess(), function, jump, sizeof jump, NULL);
}
#endif
