// Preload this into a compiler. For every 10 ms of CPU time it appends a line to the file that SAMPLES names:
// the process, its resident kilobytes, and its stack as library+offset, innermost frame first.
// cc -O1 -shared -fPIC sampler.c -o sampler.so (glibc 2.35 or later)
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { max_frames = 200, own_frames = 2 };
static int file;

static void sample(int signal_number) {
  (void)signal_number;
  const int saved_errno = errno;
  void* frames[max_frames];
  const int count = backtrace(frames, max_frames);
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  char line[max_frames * 48];
  int size = sprintf(line, "%d %ld", getpid(), usage.ru_maxrss);
  for (int at = own_frames; at < count; ++at) {
    struct dl_find_object found;
    if (_dl_find_object(frames[at], &found) != 0) continue;
    const char* path = *found.dlfo_link_map->l_name ? found.dlfo_link_map->l_name : program_invocation_name;
    const char* name = strrchr(path, '/');
    size += sprintf(line + size, " %.24s+%lx", name ? name + 1 : path,
                    (unsigned long)frames[at] - found.dlfo_link_map->l_addr);
  }
  line[size++] = '\n';
  if (write(file, line, size) < 0) _exit(99);
  errno = saved_errno;
}

__attribute__((constructor)) static void start(void) {
  const char* path = getenv("SAMPLES");
  if (!path || (file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600)) < 0) return;
  void* frame;
  backtrace(&frame, 1);  // loads the unwinder, which a signal handler must not do
  sigaction(SIGPROF, &(struct sigaction){.sa_handler = sample, .sa_flags = SA_RESTART}, NULL);
  // Unlike setitimer's, this timer does not outlive an exec.
  timer_t timer;
  timer_create(CLOCK_PROCESS_CPUTIME_ID, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF},
               &timer);
  timer_settime(timer, 0, &(struct itimerspec){{0, 10000000}, {0, 10000000}}, NULL);
}
