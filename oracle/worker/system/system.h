// What the worker needs of an operating system. linux/ and windows/ each provide all of it.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/worker/protocol/used_files.h"

namespace clshrink::worker {

using Duration = std::chrono::microseconds;

// Whoever sends the requests has gone, or we were told to end.
struct Abandoned {};

// The byte stream to whoever sends the requests. Each process opens it once, in one of the two ways.
void open_stream_as_supervisor();
void open_stream_as_driver();  // from here on, what is printed goes to the log
std::string read_stream();     // waits for at least one byte; throws Abandoned
void write_stream(std::string_view bytes);

enum class Role {
  command,  // reads nothing, and all that it prints is the log
  server,   // is asked on its standard input, and answers on its standard output
  driver,   // this same program, which loads a driver; the command is ignored
};

struct Spawn {
  Role role = Role::command;
  std::vector<std::string> command;
  std::filesystem::path folder;
  std::vector<std::string> environment;  // NAME=value, on top of ours
  bool sandbox = false;
  bool follows_stages = false;  // to learn which of the programs that it starts has failed; only on Linux
  bool is_observed = false;     // to learn which files it uses; only on Linux
};

struct Exit {
  bool signalled = false;
  std::int64_t code = 0;   // the exit status, the signal, or a Windows exception
  std::string stage = {};  // the program that failed, if stages are followed
};

// Of a child and all its descendants.
struct Usage {
  std::uint64_t peak = 0;  // bytes, since the start or forget_peak()
  std::uint64_t resident = 0;
  Duration cpu_time{};  // since the start
};

// A child process. It and its descendants end when it exits or is destroyed. Only one may exist at a time.
class Child {
 public:
  struct Updates {
    std::string log, answer;
    std::optional<Exit> exit;
    bool is_disturbed = false;  // it does not work while it is observed, and must be started again
  };

  explicit Child(const Spawn& spawn);  // throws std::runtime_error if the program cannot be started
  ~Child();

  void send(std::string_view bytes);
  // Returns as soon as there is any news. Throws Abandoned.
  Updates wait(std::chrono::milliseconds at_most);
  Usage usage();
  void forget_peak();
  // Since its start. Nothing unless it is observed, and none of its uses can have been missed.
  std::optional<UsedFiles> used_files() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// A new private folder for temporary files. It also clears away those that killed workers have left.
std::filesystem::path make_scratch_folder();

// For one of UsedFiles, as it is now.
std::string state_of(const std::string& use);
// As NAME=value. None on Windows, where a driver takes its settings from the registry.
std::vector<std::string> own_variables();

// Of the environment; empty if it is not set.
std::string variable(const char* name);

std::string describe_system();
// On Windows, each graphics adapter with its driver's version. Empty elsewhere.
std::string display_drivers();
std::uint64_t free_memory();
std::vector<std::string> missing_protections();

// The first of `names` that loads, or null. It is never unloaded.
void* load_library(const std::vector<std::string>& names);
void* find_symbol(void* library, const char* name);
std::filesystem::path file_holding(void* symbol);
// The files of the libraries in this process.
std::vector<std::string> loaded_libraries();
// A sentence for each installed driver that the OpenCL loader has passed over, with the system's reason. None on
// Windows.
std::vector<std::string> drivers_that_do_not_load();

// For "clshrink-worker --capture FOLDER NAME=VALUE... -- PROGRAM ARGUMENTS...". It prints how the program has ended.
// Throws std::runtime_error.
void run_captured_program();

// Has the next fatal signal or exception print the stack, under stack_heading.
void print_stack_on_crash();
void prepare_for_stacks();

// The stacks of our descendants.
struct StackFrame {
  std::string file;            // of the library or program
  std::uint64_t offset = 0;    // from the file's start; for a caller, of the last byte of its call, as eu-stack has it
  std::uint64_t function = 0;  // the offset at which its function starts
  std::string symbol;          // mangled; empty if there is none
  auto operator<=>(const StackFrame&) const = default;
};

bool can_sample_drivers();

class Unwinder {
 public:
  Unwinder();
  ~Unwinder();

  // Of the running thread that has used the most CPU time since the last call, innermost frame first.
  // Empty if none is running, or if this system gives no stacks.
  std::vector<StackFrame> busy_stack(std::size_t max_frames);

  // Of the process that gave the last stack, with a zero after each word. Empty if this system does not tell.
  std::string command_line() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clshrink::worker
