// What a process sets up once: its control block, its sign of life and its counts.
#include "simnic.h"
#include <dlfcn.h>
#include <linux/membarrier.h>
#include <signal.h>
#include <sys/syscall.h>

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
struct control *self;
int self_fd;
struct tally *tallies;

static void die(const char *what) { fprintf(stderr, "simnic: %s: %m\n", what), exit(2); }

void init_robust(pthread_mutex_t *mutex) {
    pthread_mutexattr_t attr;
    pthread_mutexattr_init(&attr);
    pthread_mutexattr_setrobust(&attr, PTHREAD_MUTEX_ROBUST), pthread_mutexattr_setpshared(&attr, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(mutex, &attr);
}

// An idle thread holds a robust mutex, which the kernel marks when the process ends in any way.
static void *hold_life(void *unused) { pthread_mutex_lock(&self->life); for (;;) pause(); return NULL; }

static void start_life(void) {
    init_robust(&self->life);
    pthread_t holder;
    sigset_t all, before;
    sigfillset(&all), pthread_sigmask(SIG_SETMASK, &all, &before);
    if ((errno = pthread_create(&holder, NULL, hold_life, NULL))) die("pthread_create");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    while (!LOAD(self->life.__data.__lock)) sched_yield();
}

// Each queue pair counts in a cache line of its own. The script `stats` adds up those of a file.
static void map_tallies(const char *path) {
    size_t size = MAX_QP * sizeof *tallies;
    int fd = path ? open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0644) : -1;
    if (path && (fd < 0 || ftruncate(fd, size))) die(path);
    tallies = mmap(NULL, size, PROT_READ | PROT_WRITE, path ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, fd, 0);
    if (tallies == MAP_FAILED) tallies = NULL, die("mmap");
    if (path) close(fd);
}

void start(void) {
    int pid = getpid();
    self_fd = memfd_create("simnic", MFD_CLOEXEC);
    if (self_fd < 0 || ftruncate(self_fd, 1ull << 49)) die("memfd");
    if ((self = mmap(NULL, sizeof *self, PROT_READ | PROT_WRITE, MAP_SHARED, self_fd, 0)) == MAP_FAILED) die("mmap");
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0)) die("membarrier");
    self->pid = pid;
    start_life();
    read_settings();
    map_tallies(getenv("SIMNIC_STATS_FILE"));
    if (pwrite(self_fd, &pid, sizeof pid, PAGES - sizeof pid) < 0) die("memfd");  // peers find the file by this
}

__attribute__((destructor)) static void report(void) {
    if (!tallies || !getenv("SIMNIC_STATS")) return;
    struct tally sum = { 0 };
    for (struct tally *t = tallies; t < tallies + MAX_QP; t++) sum.messages += t->messages, sum.bytes += t->bytes, sum.faults += t->faults;
    fprintf(stderr, "simnic: messages=%lu bytes=%lu faults=%lu\n", sum.messages, sum.bytes, sum.faults);
}

// A runtime that opens libibverbs by name, as Java does, gets this library instead.
void *dlopen(const char *file, int flags) {
    void *(*next)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
    static Dl_info here;
    if (file && strstr(file, "libibverbs.so") && dladdr(&self, &here)) file = here.dli_fname;
    return next(file, flags);
}
