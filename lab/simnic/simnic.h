// A verbs device in shared memory, preloaded in front of libibverbs. See ../README.md.
//
// Each process owns one memfd: its control block (memory keys, receive rings) at offset 0, and
// every registered page at PAGES + its virtual address. A peer maps that file, so the posting
// thread does the adapter's work with a memcpy and no system call.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#undef ibv_query_port
#undef ibv_reg_mr

enum { MAX_DEVICES = 16, MAX_QP = 1024, MAX_MR = 4096, MAX_WR = 32768, MAX_SGE = 30, MORE_SGES = 3 * MAX_WR, MAX_SENDERS = 256, GRH = 40, MTU = 4096 };
#define PAGES (1ull << 33)
enum { WAIT = -1, ACCEPTED = -2 };  // beside the completion statuses
#define LOAD(x) __atomic_load_n(&(x), __ATOMIC_ACQUIRE)
#define STORE(x, v) __atomic_store_n(&(x), (v), __ATOMIC_RELEASE)

// ---- What peers see. A ring entry is valid when its stamp equals its position plus one.
struct region { uint64_t addr, length; uint32_t key, access, pd; };
struct receive { uint32_t stamp, num_sge; uint64_t wr_id; struct ibv_sge first; };
struct arrival { uint32_t stamp, length, imm, src_qp; uint64_t due; uint8_t status, opcode, flags, shared; };
struct inbox {
    uint32_t state, mask, access, device, more_each;
    uint32_t network;  // only ports with the same one reach each other, and one that is down has 0
    uint32_t pd, qkey, psn, peer_qpn, mtu, reads, gid_type;  // for strict.c
    _Alignas(64) uint32_t consumed;
    _Alignas(64) struct receive receives[MAX_WR];
    struct ibv_sge more[MORE_SGES];  // `more_each` for each receive
    struct arrival arrivals[MAX_WR];
    double finishes[MAX_WR];  // of the arrivals that are marked as shared
};
// A receiving rate, shared equally by the processes that have data on the way to it. See link.c.
struct ingress {
    pthread_mutex_t lock;
    double ns_per_byte, served;
    uint64_t updated;
    int count;
    struct { int pid; double finish; } senders[MAX_SENDERS];
};
// A device's switch, and the rate between that and the others. See switches.c.
struct uplink { char name[64]; double ns_per_byte; };
struct leaf { _Alignas(64) double out; _Alignas(64) double in; _Alignas(64) double bad_path; };  // when each is next free
struct control {
    pthread_mutex_t life;
    int pid;
    char node[64];
    struct uplink uplinks[MAX_DEVICES];
    _Alignas(64) struct ingress ingress[MAX_DEVICES];
    _Alignas(64) struct region regions[MAX_MR];
    struct inbox inboxes[MAX_QP];
};
_Static_assert(sizeof(struct control) < PAGES - 4096, "the control block overlaps the registered pages");

// ---- What stays private.
enum harm { NONE, DROP, DUPLICATE, STALE, CORRUPT };
struct fault { enum harm kind; uint64_t every, least; _Alignas(64) uint64_t eligible; };
struct egress { _Alignas(64) double ns_per_byte; double free; };  // a sending rate: first posted, first sent
struct map { uint32_t key; char *base, *start; uint64_t size, replaced; struct map *next; };
struct peer {
    int pid, fd, users, timed;
    struct control *control;
    struct fault *fault;
    struct peer *next;
    uint64_t latency;
    struct egress egress;
    struct fault own_fault;
    struct map *maps[MAX_MR];
};
struct tally { _Alignas(64) uint64_t messages; uint64_t bytes, faults; };
struct queued { struct ibv_send_wr wr; struct ibv_sge sge[]; };  // inline data follows its one SGE
struct done { uint64_t wr_id, due; uint32_t position, length; uint8_t status, opcode, shared; };
struct share { struct ingress *ingress; double finish; };  // a request's place in a receiving rate
struct qp {
    union { struct ibv_qp verbs; struct ibv_qp_ex ex; };
    struct ibv_qp_init_attr init;
    struct ibv_qp_attr attr;
    struct inbox *inbox, *target;
    struct peer *peer;
    char *queue;
    struct done *done;
    struct tally *tally;
    pthread_t poster;
    uint64_t due;
    uint32_t opcodes, queued_bytes, mask, posted, executed, retired, done_head, done_tail, recv_posted, recv_polled, owes_copy;
    struct share share, *shares;  // of the last request, and of the completions that are marked as shared
    struct egress egress;  // the static rate
    struct leaf *near, *far;  // null unless the peer is on another switch
    struct { struct ibv_send_wr wr; struct ibv_sge sge[MAX_SGE]; int open, error; } built;  // by the ibv_wr_* calls
};
struct cq { struct ibv_cq verbs; int count, next, polling, changing, overrun; struct qp *qps[MAX_QP]; };
struct ah { struct ibv_ah verbs; uint16_t lid; };
struct td { struct ibv_td verbs; int number, users; };
struct pd { struct ibv_pd verbs; uint32_t number; int users; struct td *td; };  // a parent domain has its protection domain's number
struct event { struct ibv_async_event verbs; struct event *next; };
struct context { struct event *events; struct verbs_context verbs; };
struct profile {
    const char *name, *firmware, *rate, *pcie;
    uint32_t vendor, part, max_msg, static_rates, access;
    int link_layer, grh_required, width, speed, megabits, gid_table, transports;
    int max_send_wr, max_recv_wr, max_sge, max_inline, max_cqe, max_reads, atomics;
    int mlx5, efa;
};
// A device's one port, which is the profile's unless SIMNIC_PORTS says otherwise.
struct port { int link_layer, grh_required, gid_table, width, speed, down, absent; char rate[32]; uint64_t error_every, messages; };
struct model {
    uint64_t epoch, latency, spike_every, spike, max_msg, port_down_after, paths;
    double bad_path_ns_per_byte;
    int lazy, max_sge, strict, trace, port_down;
    struct egress egress[MAX_DEVICES], host, passing;
    const char *slow_while;  // the file that turns `passing` on
    struct fault fault;
};

#pragma GCC visibility push(hidden)
// process.c
extern pthread_mutex_t lock;  // guards the control path
extern struct control *self;
extern int self_fd;
extern struct tally *tallies;
void start(void);
void init_robust(pthread_mutex_t *mutex);
// settings.c
extern struct model model;
void refuse(const char *name, const char *form);
const char *for_device(const char *name, int device);
int device_count(void);
void read_settings(void);
void read_peer_settings(struct peer *peer);
#define TRACE(format, ...) (model.trace ? (void)fprintf(stderr, "simnic: " format "\n", __VA_ARGS__) : (void)0)
// profiles.c
extern const struct profile *profile;
// ports.c
extern struct port ports[MAX_DEVICES];
void read_ports(void);
int gid_entry(const struct port *port, uint32_t index, struct ibv_gid_entry *entry);
// sysfs.c
void write_sysfs(void);
void count_error(int device);
// strict.c
int check_create(struct ibv_qp_init_attr_ex *init);
int check_route(const struct port *port, const struct ibv_ah_attr *route);
int check_modify(struct qp *qp, const struct ibv_qp_attr *attr, int mask);
int check_request(struct qp *qp, const struct ibv_send_wr *wr, uint64_t length);
int check_overrun(struct cq *cq, int count);
// events.c
void raise_event(struct ibv_context *context, struct ibv_async_event event);
void drop_events(struct ibv_context *context, void *element);
// queues.c
struct ibv_qp *create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *init);
// memory.c
struct ibv_td *alloc_td(struct ibv_context *context, struct ibv_td_init_attr *init);
int dealloc_td(struct ibv_td *td);
struct ibv_pd *alloc_parent_domain(struct ibv_context *context, struct ibv_parent_domain_init_attr *init);
// builders.c
void add_builders(struct ibv_qp_ex *qp);
// device.c
extern struct ibv_device devices[MAX_DEVICES];
// peers.c
uint16_t own_lid(void);
uint32_t qp_number(uint32_t slot);
void aim(struct qp *qp, uint16_t lid, uint32_t qpn);
void leave_peer(struct qp *qp);
struct map *map_region(struct peer *peer, uint32_t key);
// switches.c
void find_switches(struct qp *qp);
uint64_t through_switches(struct qp *qp, uint64_t length, int reads);
// link.c
double reserve(double *free, double time, double ns);
uint64_t due_time(struct qp *qp, uint64_t length, int reads);
uint64_t still_due(struct ingress *ingress, double finish);
// data.c
int post_send(struct ibv_qp *verbs, struct ibv_send_wr *wr, struct ibv_send_wr **bad);
int post_recv(struct ibv_qp *verbs, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad);
int poll_cq(struct ibv_cq *verbs, int room, struct ibv_wc *wc);
#pragma GCC visibility pop

static inline uint64_t now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec * 1000000000ull + t.tv_nsec; }
static inline uint64_t latest(uint64_t a, uint64_t b) { return a > b ? a : b; }
static inline struct context *context_of(struct ibv_context *c) { return (struct context *)((char *)c - offsetof(struct context, verbs.context)); }
static inline struct port *port_of(struct ibv_context *c) { return &ports[c->device - devices]; }
static inline void *fail(int error) { errno = error; return NULL; }
static inline int alive(struct peer *peer) { return !(LOAD(peer->control->life.__data.__lock) & FUTEX_OWNER_DIED); }
static inline void set_state(struct qp *qp, enum ibv_qp_state state) { qp->verbs.state = state; STORE(qp->inbox->state, state); }
