#include "oracle/worker/supervisor.h"

#include "oracle/worker/protocol/message.h"
#include "oracle/worker/system/scratch.h"
#include "oracle/worker/system/system.h"
#include "oracle/worker/watch.h"

namespace clshrink::worker {
namespace {

Message system_facts() {
  Message reply;
  reply.add("os", describe_system()).add("free_memory", static_cast<std::int64_t>(free_memory()));
  reply.add_all("variable", own_variables());
  return reply.add("display_drivers", display_drivers()).add_all("missing_protection", missing_protections());
}

Message states_of(const std::vector<std::string>& uses) {
  Message reply;
  for (const std::string& use : uses) reply.add("state", state_of(use));
  return reply;
}

std::string with_scratch(const std::string& text, const std::filesystem::path& folder) {
  const std::string natively = replace_all(text, std::string(scratch_marker) + "/", (folder / "").string());
  return replace_all(natively, scratch_marker, folder.string());
}

class Supervisor {
 public:
  Message answer(const Message& request) {
    const std::string kind = request.text("kind");
    try {
      if (kind == "system") return system_facts();
      if (kind == "states") return states_of(request.all("use"));
      if (kind == "run") return work(request, Role::command);
      if (kind == "ask") return work(request, Role::server);
      if (kind == "drive") return work(request, Role::driver);
      throw Garbled();
    } catch (const std::exception& error) {
      keep_child_ = false;
      return Message().add("error", error.what());
    }
  }

  // After the reply has gone, so that clshrink does not wait for it.
  void tidy() {
    if (!keep_child_) child_.reset();
    scratch_.clear();
  }

 private:
  Message work(const Message& request, Role role) {
    const bool observes = request.has("observe") && can_observe_;
    if (role == Role::command || request.number("fresh") != 0 || child_has_died() || (observes && !is_child_observed_))
      child_.reset();
    if (request.has("file_name")) write_file(scratch_.path() / request.text("file_name"), request.text("file_text"));

    Watch plan{.memory = static_cast<std::uint64_t>(request.number("memory_limit")),
               .time = Duration(request.number("time_limit")),
               .sampled_frames = static_cast<std::size_t>(request.number("sampled_frames")),
               .sends_progress = request.has("progress")};
    if (role == Role::driver && !can_sample_drivers()) plan.sampled_frames = 0;
    const bool reused = child_.has_value();
    if (reused) {
      child_->forget_peak();
      const Usage before = child_->usage();
      plan.cpu_time_before = before.cpu_time;
      plan.resident_before = before.resident;
    } else {
      Spawn spawn = spawn_for(request, role);
      spawn.is_observed = is_child_observed_ = observes;
      child_.emplace(spawn);
    }
    if (role != Role::command) child_->send(frame(request.text("message")));

    Message reply = watch(*child_, role, plan, scratch_);
    if (reply.text("ending") == "disturbed") {
      can_observe_ = keep_child_ = false;
      tidy();
      return work(request, role);
    }
    if (const auto used = observes ? child_->used_files() : std::nullopt)
      for (const auto& [use, state] : *used) reply.add("use", use).add("state", state);
    keep_child_ = reply.text("ending") == "answered";
    if (!request.has("folder")) reply.add("scratch", (scratch_.path() / "").string());
    return reply.add("reused", reused);
  }

  bool child_has_died() { return child_ && child_->wait({}).exit; }

  Spawn spawn_for(const Message& request, Role role) {
    Spawn spawn{role,
                request.all("word"),
                request.text("folder"),
                request.all("environment"),
                request.number("sandbox") != 0,
                request.number("follows_stages") != 0};
    if (request.has("folder")) return spawn;
    spawn.folder = scratch_.path();
    for (auto* texts : {&spawn.command, &spawn.environment})
      for (std::string& text : *texts) text = with_scratch(text, spawn.folder);
    return spawn;
  }

  Scratch scratch_;
  std::optional<Child> child_;  // after the folder, so that it ends before the folder is removed
  bool keep_child_ = false, is_child_observed_ = false, can_observe_ = true;
};

}  // namespace

void supervise() {
  open_stream_as_supervisor();
  write_stream(std::string(greeting) + std::to_string(protocol_version) + "\n");
  Supervisor supervisor;
  for (FrameReader requests;; requests.feed(read_stream())) {
    while (const auto request = requests.next()) {
      // In two statements, so that a reply's buffers are freed before their encoded copy is sent.
      std::string reply = supervisor.answer(Message::decode(*request)).encode();
      write_stream(frame(std::move(reply)));
      supervisor.tidy();
    }
  }
}

}  // namespace clshrink::worker
