// Runs the user's program so that it loads our OpenCL.dll, the capture layer, in place of the system's.
#include <algorithm>
#include <cstdio>

#include "oracle/worker/system/windows/job.h"
#include "oracle/worker/system/windows/wine.h"

// It needs windows.h.
#include <shellapi.h>

namespace clshrink::worker {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// Those of main() have lost the letters that the system's code page lacks.
Words own_arguments() {
  int count = 0;
  wchar_t** wide_words = CommandLineToArgvW(GetCommandLineW(), &count);
  Words words;
  for (int at = 2; at < count; ++at) words.push_back(narrow(wide_words[at]));
  LocalFree(wide_words);
  return words;
}

fs::path find_program(const std::string& name) {
  std::wstring file(1 << 15, L'\0');
  file.resize(SearchPathW(nullptr, wide(name).c_str(), L".exe", file.size(), file.data(), nullptr));
  if (DWORD type = 0; GetBinaryTypeW(file.c_str(), &type) && type == SCS_32BIT_BINARY)
    throw std::runtime_error(name + " is a 32-bit program, and only 64-bit programs can be captured.");
  return file;
}

// Windows searches this folder after the program's own and before the system's, in our children too. A program that
// gets another OpenCL.dll all the same is still captured if that one has layers.
fs::path ask_for_layer() {
  const fs::path layer = file_holding(nullptr).parent_path() / "capture" / "OpenCL.dll";
  if (!fs::exists(layer))
    throw std::runtime_error(layer.string() + " is missing. Copy the folder `capture` together with the worker.");
  SetDllDirectoryW(layer.parent_path().c_str());
  const std::string others = variable("OPENCL_LAYERS");
  set_environment({"OPENCL_LAYERS=" + layer.string() + (others.empty() ? "" : ";" + others)});
  return layer;
}

// Wine does not hand the folder on to children.
bool would_miss_layer(fs::path program) {
  return fs::exists(program.replace_filename("OpenCL.dll")) || is_under_wine();
}

}  // namespace

void run_captured_program() {
  const Words words = own_arguments();
  const auto dashes = std::ranges::find(words, "--");
  if (dashes == words.begin() || words.end() - dashes < 2)
    throw std::runtime_error("--capture needs FOLDER NAME=VALUE... -- PROGRAM ARGUMENTS...");
  if (!fs::is_directory(wide(words.front()))) {
    throw std::runtime_error("Windows cannot reach the folder " + words.front() +
                             ". Capture works only where clshrink and the program share their files, as in WSL.");
  }
  const Words settings(words.begin() + 1, dashes), command(dashes + 1, words.end());
  const bool needs_import = would_miss_layer(find_program(command.front()));
  set_environment(settings);
  const std::string layer = ask_for_layer().string();

  STARTUPINFOW startup{.cb = sizeof startup,
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                       .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                       .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
  Job job;
  const Handle program = job.start(command, startup, 0, nullptr, [&](HANDLE process) {
    // Once a DLL of that name is loaded, Windows looks for no other.
    if (needs_import && std::ranges::all_of(layer, [](char byte) { return byte > 0; })) import_first(process, layer);
  });
  SetConsoleCtrlHandler(nullptr, TRUE);  // Ctrl-C reaches the program too, and it gets time to end by itself
  WaitForSingleObject(program.get(), INFINITE);
  job.release();
  DWORD code = 0;
  GetExitCodeProcess(program.get(), &code);
  std::printf(is_exception(code) ? "\nThe program was ended by the exception 0x%08lX.\n"
                                 : "\nThe program exited with status %ld.\n",
              code);
}

}  // namespace clshrink::worker
