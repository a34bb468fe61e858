#include "oracle/diagnose/status_names.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <map>

namespace clshrink::oracle {

std::string status_name(int status) {
  static const std::map<int, const char*> names = {{-1, "DEVICE_NOT_FOUND"},
                                                   {-2, "DEVICE_NOT_AVAILABLE"},
                                                   {-3, "COMPILER_NOT_AVAILABLE"},
                                                   {-4, "MEM_OBJECT_ALLOCATION_FAILURE"},
                                                   {-5, "OUT_OF_RESOURCES"},
                                                   {-6, "OUT_OF_HOST_MEMORY"},
                                                   {-11, "BUILD_PROGRAM_FAILURE"},
                                                   {-15, "COMPILE_PROGRAM_FAILURE"},
                                                   {-17, "LINK_PROGRAM_FAILURE"},
                                                   {-30, "INVALID_VALUE"},
                                                   {-32, "INVALID_PLATFORM"},
                                                   {-33, "INVALID_DEVICE"},
                                                   {-36, "INVALID_COMMAND_QUEUE"},
                                                   {-42, "INVALID_BINARY"},
                                                   {-43, "INVALID_BUILD_OPTIONS"},
                                                   {-44, "INVALID_PROGRAM"},
                                                   {-45, "INVALID_PROGRAM_EXECUTABLE"},
                                                   {-48, "INVALID_KERNEL"},
                                                   {-51, "INVALID_ARG_SIZE"},
                                                   {-52, "INVALID_KERNEL_ARGS"},
                                                   {-53, "INVALID_WORK_DIMENSION"},
                                                   {-54, "INVALID_WORK_GROUP_SIZE"},
                                                   {-55, "INVALID_WORK_ITEM_SIZE"},
                                                   {-56, "INVALID_GLOBAL_OFFSET"},
                                                   {-59, "INVALID_OPERATION"},
                                                   {-61, "INVALID_BUFFER_SIZE"},
                                                   {-63, "INVALID_GLOBAL_WORK_SIZE"},
                                                   {-66, "INVALID_COMPILER_OPTIONS"},
                                                   {-67, "INVALID_LINKER_OPTIONS"},
                                                   {-1001, "PLATFORM_NOT_FOUND_KHR"}};
  const auto name = names.find(status);
  return name == names.end() ? fmt::format("status {}", status) : fmt::format("CL_{} ({})", name->second, status);
}

std::string signal_name(int code) {
  if (code < 0 || code >= NSIG) return fmt::format("exception 0x{:08X}", static_cast<unsigned>(code));
  const char* name = sigabbrev_np(code);
  return name != nullptr ? fmt::format("SIG{}", name) : fmt::format("signal {}", code);
}

std::string how_it_ended(int wait_status) {
  return WIFSIGNALED(wait_status) ? "was ended by " + signal_name(WTERMSIG(wait_status))
                                  : fmt::format("exited with status {}", WEXITSTATUS(wait_status));
}

}  // namespace clshrink::oracle
