// clshrink-passes: answers the requests of passes/protocol/requests.h on its standard input and output.
#include <sys/resource.h>

#include <cstdint>
#include <iostream>
#include <tuple>
#include <utility>

#include "passes/protocol/requests.h"
#include "passes/protocol/wire.h"

// It needs <utility> first.
#include <llvm/Support/thread.h>

namespace clshrink::passes {
namespace {

constexpr auto handlers = std::make_tuple(
    read_source, repeat_lookups, decode_file, prepare_kernel, find_dialect, split_angle_brackets, validate, analyse,
    list_passes, lay_out, find_outline, trace_lines, find_traits, find_names, weigh, find_parts, find_chains,
    find_counts, thin_runs, find_refactorings, check_patch, measure_bulk, find_kernels, map_code);

template <class Request>
std::string handle(const Request& request) {
  return encode(std::get<typename Request::Reply (*)(const Request&)>(handlers)(request));
}

void serve() {
  std::uint32_t length = 0;
  while (std::cin.read(reinterpret_cast<char*>(&length), sizeof length)) {
    std::string message(length, '\0');
    if (!std::cin.read(message.data(), length)) return;
    message = std::visit([](const auto& request) { return handle(request); }, decode<Request>(std::move(message)));
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    message = encode(Envelope{std::move(message), static_cast<std::uint64_t>(usage.ru_maxrss) << 10});
    length = static_cast<std::uint32_t>(message.size());
    std::cout.write(reinterpret_cast<const char*>(&length), sizeof length) << message << std::flush;
  }
}

}  // namespace
}  // namespace clshrink::passes

int main() {
  std::ios::sync_with_stdio(false);
  // Clang recurses once for each term of a long sum.
  constexpr std::optional<unsigned> stack_bytes = 512U << 20;
  llvm::thread(stack_bytes, clshrink::passes::serve).join();
}
