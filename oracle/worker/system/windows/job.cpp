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

Duration cpu_time_of_threads(const std::vector<DWORD>& processes) {
  Duration total{};
  const Handle snapshot(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0));
  THREADENTRY32 entry{.dwSize = sizeof entry};
  for (BOOL more = Thread32First(snapshot.get(), &entry); more; more = Thread32Next(snapshot.get(), &entry)) {
    if (std::count(processes.begin(), processes.end(), entry.th32OwnerProcessID) == 0) continue;
    const Handle thread(OpenThread(THREAD_QUERY_INFORMATION, FALSE, entry.th32ThreadID));
    FILETIME created, ended, kernel, user;
    if (GetThreadTimes(thread.get(), &created, &ended, &kernel, &user))
      total += from_file_time(kernel) + from_file_time(user);
  }
  return total;
}

}  // namespace

Job::Job() : job_(CreateJobObjectW(nullptr, nullptr)) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  SetInformationJobObject(job_.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

void Job::adopt(HANDLE process) {
  if (AssignProcessToJobObject(job_.get(), process)) return;
  TerminateProcess(process, 1);
  throw std::runtime_error(
      "Windows will not put the compiler in a job, so no limit would hold. It needs Windows 8 or later.");
}

void Job::end() { TerminateJobObject(job_.get(), 1); }

std::vector<DWORD> Job::processes() const {
  std::vector<ULONG_PTR> room(1024);
  auto* list = reinterpret_cast<JOBOBJECT_BASIC_PROCESS_ID_LIST*>(room.data());
  QueryInformationJobObject(job_.get(), JobObjectBasicProcessIdList, list,
                            static_cast<DWORD>(room.size() * sizeof room[0]), nullptr);
  const ULONG_PTR* first = list->ProcessIdList;
  return {first, first + list->NumberOfProcessIdsInList};
}

Duration Job::cpu_time(const std::vector<DWORD>& processes) const {
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION account{};
  QueryInformationJobObject(job_.get(), JobObjectBasicAccountingInformation, &account, sizeof account, nullptr);
  const Duration accounted = from_ticks(account.TotalUserTime.QuadPart + account.TotalKernelTime.QuadPart);
  return accounted.count() > 0 ? accounted : cpu_time_of_threads(processes);  // Wine keeps no account
}

Usage Job::usage() {
  const std::vector<DWORD> members = processes();
  usage_.resident = 0;
  for (const DWORD id : members) {
    const Handle process(OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, id));
    PROCESS_MEMORY_COUNTERS memory{};
    K32GetProcessMemoryInfo(process.get(), &memory, sizeof memory);
    usage_.resident += memory.WorkingSetSize;
    if (memory.PeakWorkingSetSize <= recorded_peak_) continue;
    recorded_peak_ = memory.PeakWorkingSetSize;
    usage_.peak = std::max(usage_.peak, recorded_peak_);
  }
  usage_.peak = std::max(usage_.peak, usage_.resident);
  usage_.cpu_time = std::max(usage_.cpu_time, cpu_time(members));
  return usage_;
}

void Job::forget_peak() {
  usage();
  usage_.peak = 0;
}

}  // namespace clshrink::worker
