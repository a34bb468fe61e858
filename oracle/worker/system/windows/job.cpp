#include "oracle/worker/system/windows/job.h"

#include <psapi.h>
#include <tlhelp32.h>

#include <algorithm>
#include <stdexcept>

namespace clshrink::worker {
namespace {

Duration from_ticks(std::uint64_t ticks) { return Duration(ticks / 10); }

Duration from_file_time(FILETIME time) {
  return from_ticks(std::uint64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime);
}

// As the C runtime splits it: backslashes are doubled only before a quote.
std::wstring quoted(const std::wstring& word) {
  if (!word.empty() && word.find_first_of(L" \t\n\"") == std::wstring::npos) return word;
  std::wstring result = L"\"";
  std::size_t backslashes = 0;
  for (const wchar_t c : word) {
    if (c == L'"') result.append(backslashes + 1, L'\\');
    backslashes = c == L'\\' ? backslashes + 1 : 0;
    result += c;
  }
  return result.append(backslashes, L'\\') + L'"';
}

const Job* current_job = nullptr;

}  // namespace

Duration cpu_time_of(const Thread& thread) {
  const Handle handle(OpenThread(THREAD_QUERY_INFORMATION, FALSE, thread.id));
  FILETIME created, ended, kernel, user;
  if (!GetThreadTimes(handle.get(), &created, &ended, &kernel, &user)) return {};
  return from_file_time(kernel) + from_file_time(user);
}

void set_environment(const std::vector<std::string>& settings) {
  for (const std::string& setting : settings) {
    const auto equals = setting.find('=');
    SetEnvironmentVariableW(wide(setting.substr(0, equals)).c_str(), wide(setting.substr(equals + 1)).c_str());
  }
}

Job::Job() : job_(CreateJobObjectW(nullptr, nullptr)) {
  current_job = this;
  set_limits(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION);
}

const Job& Job::current() { return *current_job; }

void Job::set_limits(DWORD flags) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{.BasicLimitInformation = {.LimitFlags = flags}};
  SetInformationJobObject(job_.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

Handle Job::start(const std::vector<std::string>& command, STARTUPINFOW startup, DWORD flags, const wchar_t* folder,
                  const std::function<void(HANDLE)>& prepare) {
  std::wstring line;
  for (const std::string& word : command) line += (line.empty() ? L"" : L" ") + quoted(wide(word));
  PROCESS_INFORMATION started{};
  if (!CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, flags | CREATE_SUSPENDED, nullptr, folder, &startup,
                      &started)) {
    const std::string error = std::to_string(GetLastError());
    throw std::runtime_error("cannot run " + command.at(0) + ": Windows error " + error +
                             ". Install it, or give its full path.");
  }
  Handle process(started.hProcess);
  const Handle thread(started.hThread);
  if (!AssignProcessToJobObject(job_.get(), process.get())) {
    TerminateProcess(process.get(), 1);
    throw std::runtime_error(
        "Windows will not put the compiler in a job, so no limit would hold. It needs Windows 8 or later.");
  }
  if (prepare) prepare(process.get());
  ResumeThread(thread.get());
  return process;
}

void Job::release() { set_limits(0); }

void Job::end() { TerminateJobObject(job_.get(), 1); }

std::vector<DWORD> Job::processes() const {
  std::vector<ULONG_PTR> room(1024);
  auto* list = reinterpret_cast<JOBOBJECT_BASIC_PROCESS_ID_LIST*>(room.data());
  QueryInformationJobObject(job_.get(), JobObjectBasicProcessIdList, list,
                            static_cast<DWORD>(room.size() * sizeof room[0]), nullptr);
  const ULONG_PTR* first = list->ProcessIdList;
  return {first, first + list->NumberOfProcessIdsInList};
}

std::vector<Thread> Job::threads() const {
  const std::vector<DWORD> members = processes();
  std::vector<Thread> threads;
  const Handle snapshot(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0));
  THREADENTRY32 entry{.dwSize = sizeof entry};
  for (BOOL more = Thread32First(snapshot.get(), &entry); more; more = Thread32Next(snapshot.get(), &entry))
    if (std::ranges::count(members, entry.th32OwnerProcessID) > 0)
      threads.push_back({entry.th32OwnerProcessID, entry.th32ThreadID});
  return threads;
}

Duration Job::cpu_time() const {
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION account{};
  QueryInformationJobObject(job_.get(), JobObjectBasicAccountingInformation, &account, sizeof account, nullptr);
  Duration total = from_ticks(account.TotalUserTime.QuadPart + account.TotalKernelTime.QuadPart);
  if (total.count() > 0) return total;
  for (const Thread& thread : threads()) total += cpu_time_of(thread);  // Wine keeps no account
  return total;
}

Usage Job::usage() {
  usage_.resident = 0;
  for (const DWORD id : processes()) {
    const Handle process(OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, id));
    PROCESS_MEMORY_COUNTERS memory{};
    K32GetProcessMemoryInfo(process.get(), &memory, sizeof memory);
    usage_.resident += memory.WorkingSetSize;
    if (memory.PeakWorkingSetSize <= recorded_peak_) continue;
    recorded_peak_ = memory.PeakWorkingSetSize;
    usage_.peak = std::max(usage_.peak, recorded_peak_);
  }
  usage_.peak = std::max(usage_.peak, usage_.resident);
  usage_.cpu_time = std::max(usage_.cpu_time, cpu_time());
  return usage_;
}

void Job::forget_peak() {
  usage();
  usage_.peak = 0;
}

}  // namespace clshrink::worker
