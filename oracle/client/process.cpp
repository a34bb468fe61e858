// This machine's worker does the work, so limits and clean-up are the same as for a build.
#include "oracle/client/process.h"

#include <fmt/core.h>

#include "oracle/base/errors.h"
#include "oracle/client/worker_connection.h"

namespace clshrink::oracle {
namespace {

namespace fs = std::filesystem;

Message request_for(std::string_view kind, const Process& process, const Limits& limits) {
  const fs::path folder = process.folder.empty() ? fs::current_path() : fs::absolute(process.folder);
  return work_request(kind, limits, process.environment)
      .add_all("word", process.command)
      .add("folder", folder.string());
}

}  // namespace

ProcessResult run(const Process& process, const Limits& limits, const std::stop_token& stop) {
  const auto start = std::chrono::steady_clock::now();
  const Message reply = Connection().ask(request_for("run", process, limits), stop);
  return finished_in(reply, std::chrono::steady_clock::now() - start);
}

Server::Server(Process process) : process_(std::move(process)), connection_(std::make_unique<Connection>()) {}

Server::~Server() = default;

std::optional<std::string> Server::ask(std::string_view request, const Limits& limits, const std::stop_token& stop) {
  const Message reply = connection_->ask(request_for("ask", process_, limits).add("message", request), stop);
  if (reply.text("ending") != "answered") return std::nullopt;
  return reply.text("answer");
}

fs::path own_file(std::string_view name) {
  const fs::path beside = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& folder : {beside, beside.parent_path() / "lib/clshrink"})
    if (fs::exists(folder / name)) return folder / name;
  throw UnusableTarget(fmt::format("{} is missing from {}. Build or install clshrink again.", name, beside.string()));
}

Bytes free_memory() {
  return {static_cast<std::uint64_t>(Connection().ask(Message().add("kind", "system"), {}).number("free_memory"))};
}

}  // namespace clshrink::oracle
