#include <stdexcept>
#include <vector>

#include "oracle/worker/system/windows/job.h"

namespace clshrink::worker {
namespace {

void require(bool has_worked) {
  if (!has_worked)
    throw std::runtime_error("cannot load the capture layer into the program: Windows error " +
                             std::to_string(GetLastError()));
}

template <typename Value>
Value read_from(HANDLE process, const char* address) {
  Value value;
  require(ReadProcessMemory(process, address, &value, sizeof value, nullptr));
  return value;
}

void write_to(HANDLE process, char* address, const void* bytes, std::size_t size) {
  DWORD protection = 0;
  require(VirtualProtectEx(process, address, size, PAGE_READWRITE, &protection) &&
          WriteProcessMemory(process, address, bytes, size, nullptr) &&
          VirtualProtectEx(process, address, size, protection, &protection));
}

char* place_of_headers(HANDLE process, char* image) {
  return image + read_from<IMAGE_DOS_HEADER>(process, image).e_lfanew;
}

// A process that has not run has no list of its modules yet.
char* image_of_program(HANDLE process) {
  MEMORY_BASIC_INFORMATION region{};
  for (char* address = nullptr;; address += region.RegionSize) {
    require(VirtualQueryEx(process, address, &region, sizeof region) != 0);
    if (region.Type != MEM_IMAGE || region.AllocationBase != address) continue;
    const auto headers = read_from<IMAGE_NT_HEADERS64>(process, place_of_headers(process, address));
    if ((headers.FileHeader.Characteristics & IMAGE_FILE_DLL) == 0) return address;
  }
}

// The table's addresses are 32-bit offsets from the image, so it must lie shortly after that.
DWORD allocate_after(HANDLE process, char* image, std::size_t size) {
  constexpr DWORD granularity = 1 << 16;
  DWORD offset = granularity;
  while (VirtualAllocEx(process, image + offset, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE) == nullptr)
    require((offset += granularity) < 1U << 31);
  return offset;
}

struct NewImport {
  ULONGLONG functions[2] = {IMAGE_ORDINAL_FLAG64 | 1}, addresses[2] = {IMAGE_ORDINAL_FLAG64 | 1};
  char name[1024] = "";
};

}  // namespace

void import_first(HANDLE process, const std::string& dll) {
  char* image = image_of_program(process);
  auto headers = read_from<IMAGE_NT_HEADERS64>(process, place_of_headers(process, image));
  IMAGE_DATA_DIRECTORY& directory = headers.OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT];
  if (directory.VirtualAddress == 0) return;  // a .NET program

  std::vector<IMAGE_IMPORT_DESCRIPTOR> table(1);
  for (const char* entry = image + directory.VirtualAddress; table.size() == 1 || table.back().Name != 0;
       entry += sizeof table[0])
    table.push_back(read_from<IMAGE_IMPORT_DESCRIPTOR>(process, entry));
  const DWORD table_size = table.size() * sizeof table[0];
  const DWORD offset = allocate_after(process, image, sizeof(NewImport) + table_size);

  NewImport import;
  dll.copy(import.name, sizeof import.name - 1);
  table[0].OriginalFirstThunk = offset + offsetof(NewImport, functions);
  table[0].FirstThunk = offset + offsetof(NewImport, addresses);
  table[0].Name = offset + offsetof(NewImport, name);
  directory = {static_cast<DWORD>(offset + sizeof import), table_size};
  headers.OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_BOUND_IMPORT] = {};
  write_to(process, image + offset, &import, sizeof import);
  write_to(process, image + directory.VirtualAddress, table.data(), table_size);
  write_to(process, place_of_headers(process, image), &headers, sizeof headers);
}

}  // namespace clshrink::worker
