#include "oracle/worker/system/linux/libdw.h"

#if __has_include(<elfutils/libdwfl.h>)
#include <dlfcn.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "oracle/worker/system/linux/trace.h"

namespace clshrink::worker {
namespace {

void* libdw() {
  static void* const library = dlopen("libdw.so.1", RTLD_LAZY | RTLD_LOCAL);
  return library;
}

// A function of libdw, with the type that the header gives it.
#define LIBDW(name)                                                                          \
  ([] {                                                                                      \
    static const auto function = reinterpret_cast<decltype(&(name))>(dlsym(libdw(), #name)); \
    return function;                                                                         \
  }())

// libdw's own look-up scans all symbols for each address, and libLLVM has tens of thousands.
class Symbols {
 public:
  Symbols(Dwfl_Module* module, Dwarf_Addr start) {
    for (int index = LIBDW(dwfl_module_getsymtab)(module) - 1; index > 0; --index) {
      GElf_Sym symbol{};
      GElf_Addr address = 0;
      const char* name = LIBDW(dwfl_module_getsym_info)(module, index, &symbol, &address, nullptr, nullptr, nullptr);
      if (name != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0)
        functions_.push_back({address - start, symbol.st_size, index});
    }
    std::ranges::sort(functions_, {}, &Function::offset);
  }

  std::string at(Dwfl_Module* module, std::uint64_t offset) const {
    auto function = std::ranges::upper_bound(functions_, offset, {}, &Function::offset);
    if (function == functions_.begin()) return "";
    --function;
    if (offset - function->offset >= function->size) return "";
    GElf_Sym symbol{};
    GElf_Addr address = 0;
    const char* name =
        LIBDW(dwfl_module_getsym_info)(module, function->index, &symbol, &address, nullptr, nullptr, nullptr);
    return name != nullptr ? name : "";
  }

 private:
  struct Function {
    std::uint64_t offset, size;
    int index;
  };
  std::vector<Function> functions_;
};

// A stripped library still lists where its functions start, in the sorted table of its .eh_frame_hdr.
std::uint64_t function_start(Dwfl_Module* module, Dwarf_Addr address) {
  constexpr std::string_view usual_encodings = "\x01\x1b\x03\x3b";  // 32 bits each, and relative to the header
  Dwarf_Addr bias = 0;
  Elf* elf = LIBDW(dwfl_module_getelf)(module, &bias);
  GElf_Phdr segment{};
  for (int index = 0; segment.p_type != PT_GNU_EH_FRAME; ++index)
    if (LIBDW(gelf_getphdr)(elf, index, &segment) == nullptr) return address;
  std::size_t file_size = 0;
  const char* file = LIBDW(elf_rawfile)(elf, &file_size);
  constexpr std::size_t header_size = 12;
  if (segment.p_filesz < header_size || segment.p_offset + segment.p_filesz > file_size ||
      std::string_view(file + segment.p_offset, usual_encodings.size()) != usual_encodings)
    return address;

  struct Entry {
    std::int32_t start, description;
  };
  const std::span table(reinterpret_cast<const Entry*>(file + segment.p_offset + header_size),
                        (segment.p_filesz - header_size) / sizeof(Entry));
  const auto start_of = [&](const Entry& entry) { return bias + segment.p_vaddr + entry.start; };
  const auto next = std::ranges::upper_bound(table, address, {}, start_of);
  return next == table.begin() ? address : start_of(next[-1]);
}

StackFrame frame_at(Dwfl* session, Dwarf_Addr address) {
  static std::map<std::string, Symbols> symbols;  // by path, so that they outlast a process
  Dwfl_Module* module = LIBDW(dwfl_addrmodule)(session, address);
  if (module == nullptr) return {.file = "?"};
  Dwarf_Addr start = 0;
  const std::string path =
      LIBDW(dwfl_module_info)(module, nullptr, &start, nullptr, nullptr, nullptr, nullptr, nullptr);
  if (!path.starts_with('/')) return {.file = "?"};
  return {path, address - start, function_start(module, address) - start,
          symbols.try_emplace(path, module, start).first->second.at(module, address - start)};
}

bool is_mapped(Dwfl* session, Dwarf_Addr address) {
  Dwfl_Module* module = LIBDW(dwfl_addrmodule)(session, address);
  Dwarf_Addr end = 0;
  if (module != nullptr) LIBDW(dwfl_module_info)(module, nullptr, nullptr, &end, nullptr, nullptr, nullptr, nullptr);
  return address < end;
}

struct Unwound {
  std::vector<Dwarf_Addr> addresses;
  std::size_t max_frames = 0;
};

int note_address(Dwfl_Frame* frame, void* list) {
  auto& [addresses, max_frames] = *static_cast<Unwound*>(list);
  Dwarf_Addr address = 0;
  bool is_exact = false;  // otherwise it is a return address, which may already lie in the next function
  if (!LIBDW(dwfl_frame_pc)(frame, &address, &is_exact)) return DWARF_CB_ABORT;
  addresses.push_back(is_exact ? address : address - 1);
  return addresses.size() < max_frames ? DWARF_CB_OK : DWARF_CB_ABORT;
}

std::vector<StackFrame> frames_of(Dwfl* session, const Unwound& unwound) {
  std::vector<StackFrame> stack;
  for (const Dwarf_Addr address : unwound.addresses) stack.push_back(frame_at(session, address));
  return stack;
}

// The standard callback reads large files of debug information, and may ask a debuginfod server.
int no_debug_file(Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*, GElf_Word, char**) {
  return -1;
}

}  // namespace

// dwfl_getthread_frames is the newest function that is needed (elfutils 0.158).
bool has_libdw() { return libdw() != nullptr && LIBDW(dwfl_getthread_frames) != nullptr; }

ProcessImage::~ProcessImage() {
  if (session_ != nullptr) LIBDW(dwfl_end)(session_);
}

bool ProcessImage::read_maps() {
  static const Dwfl_Callbacks callbacks{.find_elf = LIBDW(dwfl_linux_proc_find_elf), .find_debuginfo = no_debug_file};
  if (session_ == nullptr) session_ = LIBDW(dwfl_begin)(&callbacks);
  if (session_ == nullptr) return false;
  // Libraries that were there before keep what has been parsed of them.
  LIBDW(dwfl_report_begin)(session_);
  const bool has_maps = LIBDW(dwfl_linux_proc_report)(session_, process_) == 0;
  if (LIBDW(dwfl_report_end)(session_, nullptr, nullptr) != 0 || !has_maps) return false;
  if (LIBDW(dwfl_pid)(session_) < 0 && LIBDW(dwfl_linux_proc_attach)(session_, process_, true) != 0) {
    LIBDW(dwfl_end)(std::exchange(session_, nullptr));  // it would remember the error
    return false;
  }

  maps_read_ = std::chrono::steady_clock::now();
  return true;
}

std::vector<StackFrame> ProcessImage::stack_of(pid_t thread, std::size_t max_frames) {
  // Compilers load libraries as they go, but to read the list takes longer than a sample.
  const bool are_maps_old = std::chrono::steady_clock::now() - maps_read_ > std::chrono::milliseconds(50);
  if (are_maps_old && !read_maps()) return {};
  Unwound unwound{.max_frames = max_frames};
  if (const StoppedThread stopped(thread); stopped.is_stopped()) {
    const auto unwind = [&] {
      unwound.addresses.clear();
      LIBDW(dwfl_getthread_frames)(session_, thread, note_address, &unwound);
      return std::ranges::all_of(unwound.addresses, [&](Dwarf_Addr address) { return is_mapped(session_, address); });
    };
    // An unknown address lies in a library that is newer than the list, unless reading the list has not helped before.
    if (!unwind() && !has_unlisted_code_) {
      if (!read_maps()) return {};
      has_unlisted_code_ = !unwind();
    }
  }
  return frames_of(session_, unwound);
}

std::vector<StackFrame> ProcessImage::stack_of_stopped(pid_t thread, std::size_t max_frames) {
  Unwound unwound{.max_frames = max_frames};
  if (read_maps()) LIBDW(dwfl_getthread_frames)(session_, thread, note_address, &unwound);
  return frames_of(session_, unwound);
}

}  // namespace clshrink::worker

#else

namespace clshrink::worker {

bool has_libdw() { return false; }
ProcessImage::~ProcessImage() = default;
std::vector<StackFrame> ProcessImage::stack_of(pid_t /*thread*/, std::size_t /*max_frames*/) { return {}; }
std::vector<StackFrame> ProcessImage::stack_of_stopped(pid_t /*thread*/, std::size_t /*max_frames*/) { return {}; }

}  // namespace clshrink::worker

#endif
