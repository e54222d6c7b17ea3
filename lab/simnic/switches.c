// The switches between processes: each one's uplink, and the paths from it to the others.
//
// The processes of one switch never meet unless they talk, so its rates lie in a file of shared memory that has its name.
#include "simnic.h"
#include <sys/file.h>
#include <sys/stat.h>

struct opened { char file[160]; int fd; struct leaf *leaf; struct opened *next; };
static struct opened *opened;
static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;

// Only processes of one user and one namespace of process ids reach each other, so others have switches of their own.
static struct leaf *open_leaf(const char *name) {
    struct stat pids = { 0 };
    char file[sizeof opened->file];
    stat("/proc/self/ns/pid", &pids);
    int length = sprintf(file, "/simnic.%u.%lu.", getuid(), pids.st_ino);
    for (; *name; name++) file[length++] = *name == '/' ? '_' : *name;
    file[length] = 0;
    pthread_mutex_lock(&opening);
    struct opened *known = opened;
    while (known && strcmp(known->file, file)) known = known->next;
    if (!known) {
        known = calloc(1, sizeof *known);
        strcpy(known->file, file);
        known->fd = shm_open(file, O_RDWR | O_CREAT, 0600);
        if (known->fd < 0 || flock(known->fd, LOCK_SH) || ftruncate(known->fd, sizeof *known->leaf)
            || (known->leaf = mmap(NULL, sizeof *known->leaf, PROT_READ | PROT_WRITE, MAP_SHARED, known->fd, 0)) == MAP_FAILED)
            fprintf(stderr, "simnic: /dev/shm%s: %m\n", file), _exit(2);
        known->next = opened, opened = known;
    }
    pthread_mutex_unlock(&opening);
    return known->leaf;
}

// The last process to use a switch removes its file.
__attribute__((destructor)) static void close_leaves(void) {
    for (struct opened *each = opened; each; each = each->next) if (!flock(each->fd, LOCK_EX | LOCK_NB)) shm_unlink(each->file);
}

// Like a switch's hash it spreads neighbouring labels evenly. Queue pair numbers count up at both ends, so they are mixed first.
static int takes_bad_path(struct qp *qp) {
    const struct ibv_ah_attr *route = &qp->attr.ah_attr;
    uint32_t key = route->is_global ? route->grh.flow_label : 0;
    if (!key) {
        uint64_t numbers = ((uint64_t)self->pid << 48 ^ (uint64_t)qp->verbs.qp_num << 24 ^ (qp->target - qp->peer->control->inboxes)) * 0xff51afd7ed558ccdull;
        key = (numbers ^ numbers >> 29) * 0xc4ceb9fe1a85ec53ull >> 32;
    }
    return (uint64_t)(key * 0x9e3779b9u) * model.paths >> 32 == 0;
}

void find_switches(struct qp *qp) {
    const struct uplink *near = &self->uplinks[qp->inbox->device], *far = qp->target ? &qp->peer->control->uplinks[qp->target->device] : near;
    qp->near = qp->far = NULL;
    if (!*near->name || !*far->name || !strcmp(near->name, far->name)) return;
    qp->near = open_leaf(near->name), qp->far = open_leaf(far->name), qp->peer->timed = 1;
}

// Each direction has the whole rate, as on a cable.
uint64_t through_switches(struct qp *qp, uint64_t length, int reads) {
    double time = now(), near = self->uplinks[qp->inbox->device].ns_per_byte, far = qp->peer->control->uplinks[qp->target->device].ns_per_byte;
    double by_near = reserve(reads ? &qp->near->in : &qp->near->out, time, length * near);
    double by_far = reserve(reads ? &qp->far->out : &qp->far->in, time, length * far);
    double by_path = model.paths && takes_bad_path(qp) ? reserve(&qp->near->bad_path, time, length * model.bad_path_ns_per_byte) : time;
    return latest(latest(by_near, by_far), by_path);
}
