// Finding another process by its address, and mapping its memory.
#include "simnic.h"
#include <dirent.h>

static struct peer *peers;

// The LID holds the low 15 bits of the process id, the QP number the rest.
uint16_t own_lid(void) { return (getpid() & 0x7fff) + 1; }
uint32_t qp_number(uint32_t slot) { return ((getpid() >> 15) + 1) * MAX_QP + slot; }
static int pid_of(uint16_t lid, uint32_t qpn) { return ((qpn / MAX_QP - 1) << 15) | (lid - 1); }

static struct peer *open_peer(int pid) {
    char folder[64], path[512], link[64];
    snprintf(folder, sizeof folder, "/proc/%d/fd", pid);
    DIR *dir = opendir(folder);
    int fd = -1;
    for (struct dirent *e; dir && fd < 0 && (e = readdir(dir));) {
        snprintf(path, sizeof path, "%s/%s", folder, e->d_name);
        if (readlink(path, link, sizeof link) < 13 || memcmp(link, "/memfd:simnic", 13) || (fd = open(path, O_RDWR | O_CLOEXEC)) < 0) continue;
        int owner = 0;  // the peer also holds its own peers' files
        if (pread(fd, &owner, sizeof owner, PAGES - sizeof owner) < 0 || owner != pid) { close(fd); fd = -1; }
    }
    if (dir) closedir(dir);
    if (fd < 0) return NULL;
    struct peer *peer = memset(aligned_alloc(64, sizeof *peer), 0, sizeof *peer);
    peer->pid = pid, peer->fd = fd, peer->next = peers;
    peer->control = mmap(NULL, sizeof *self, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    read_peer_settings(peer);
    return peers = peer;
}

static void unmap(struct map *map) { munmap(map->start, map->size), free(map); }

// Also lets go of ended peers that no queue pair points at: their files keep their memory.
void leave_peer(struct qp *qp) {
    if (qp->peer) qp->peer->users--;
    qp->share.ingress = NULL;  // it may lie in the peer's control block
    for (uint32_t i = qp->done_tail; i != qp->done_head; i++) qp->done[i & qp->mask].shared = 0;
    for (struct peer **link = &peers, *peer; (peer = *link);) {
        if (peer->users || alive(peer)) { link = &peer->next; continue; }
        for (int i = 0; i < MAX_MR; i++) if (peer->maps[i]) unmap(peer->maps[i]);
        *link = peer->next;
        munmap(peer->control, sizeof *self), close(peer->fd), free(peer);
    }
}

void aim(struct qp *qp, uint16_t lid, uint32_t qpn) {
    int pid = pid_of(lid, qpn);
    if (!qp->peer || qp->peer->pid != pid) {
        pthread_mutex_lock(&lock);
        leave_peer(qp);
        for (qp->peer = peers; qp->peer && (qp->peer->pid != pid || !alive(qp->peer));) qp->peer = qp->peer->next;
        if (!qp->peer) qp->peer = open_peer(pid);
        if (qp->peer) qp->peer->users++;
        pthread_mutex_unlock(&lock);
    }
    qp->target = qp->peer ? &qp->peer->control->inboxes[qpn % MAX_QP] : NULL;
    if (qp->target && (!qp->inbox->network || qp->target->network != qp->inbox->network)) qp->target = NULL;
    find_switches(qp);
}

// Another thread may still be copying into a region that the peer has since replaced, so its mapping stays for a while.
static void retire(struct map *map) {
    static struct map *oldest, **end = &oldest;
    map->replaced = now(), *end = map, end = &map->next;
    while (map->replaced - oldest->replaced > 10000000000ull) {
        struct map *old = oldest;
        oldest = old->next, unmap(old);
    }
}

// Null if the peer has deregistered the region meanwhile.
struct map *map_region(struct peer *peer, uint32_t key) {
    pthread_mutex_lock(&lock);
    struct map **slot = &peer->maps[key % MAX_MR], *map = *slot;
    if (!map || map->key != key) {
        struct region *shared = &peer->control->regions[key % MAX_MR], r = *shared;
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
        uint64_t page = r.addr & ~4095ull, size = r.addr + r.length - page;
        char *start = LOAD(shared->key) == key ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, peer->fd, PAGES + page) : MAP_FAILED;
        if (start == MAP_FAILED) return pthread_mutex_unlock(&lock), NULL;
        if (map) retire(map);
        map = malloc(sizeof *map);
        *map = (struct map){ key, start - page, start, size };
        STORE(*slot, map);
    }
    pthread_mutex_unlock(&lock);
    return map;
}
