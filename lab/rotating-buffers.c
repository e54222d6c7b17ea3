// The fastest that a tool with pools can be: plain C that rotates over one buffer for each message in flight, on both
// ends, and stamps and checks nothing. With "check" it stamps each message and compares every byte, as our default
// validation does, which shows what that costs in any language. lab/bench runs it on simnic0.
//
// usage: rotating-buffers write|send BYTES MESSAGES plain|check SERVER_CPU CLIENT_CPU; prints Gb/s last
#define _GNU_SOURCE
#include <infiniband/verbs.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// perftest's -t, and its -Q for messages up to 8 KiB.
enum { DEPTH = 128, SIGNAL_EVERY = 100, SIGNAL_EACH_ABOVE = 8192 };

// With "check", as ours at 4 KiB: the receiver's slots, and how many writes one announcement stands for.
enum { CHECKED_SLOTS = 512, ANNOUNCE_EVERY = 32 };

struct key { uint64_t address; uint32_t rkey, qpn; uint16_t lid; };

static struct ibv_qp *qp;
static struct ibv_cq *cq;
static struct ibv_mr *pool;
static struct key peer;
static uint32_t size;
static int checks;
static void *body;

// Each is a power of two. A receive stands for several messages only where writes are announced.
static uint32_t receiver_slots = DEPTH, messages_per_receive = 1;

static void require(int ok, const char *what) {
  if (!ok) fprintf(stderr, "rotating-buffers: %s failed\n", what), exit(1);
}

static void trade(int socket, void *message, size_t length) {
  require(write(socket, message, length) == (ssize_t)length && read(socket, message, length) == (ssize_t)length, "the side channel");
}

static void connect_queue_pair(int socket, uint32_t slots) {
  struct ibv_device **devices = ibv_get_device_list(NULL);
  require(devices && *devices, "ibv_get_device_list");
  struct ibv_context *context = ibv_open_device(*devices);
  struct ibv_pd *pd = ibv_alloc_pd(context);
  size_t bytes = ((size_t)size * slots + 4095) & ~4095ul;
  int access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE;
  require((pool = ibv_reg_mr(pd, memset(aligned_alloc(4096, bytes), 1, bytes), bytes, access)) != NULL, "ibv_reg_mr");
  cq = ibv_create_cq(context, DEPTH + slots, NULL, NULL, 0);
  struct ibv_qp_init_attr init = { .send_cq = cq, .recv_cq = cq, .qp_type = IBV_QPT_RC, .cap = { DEPTH, slots, 1, 1, 0 } };
  require((qp = ibv_create_qp(pd, &init)) != NULL, "ibv_create_qp");
  struct ibv_port_attr port;
  require(!ibv_query_port(context, 1, &port), "ibv_query_port");
  peer = (struct key){ (uintptr_t)pool->addr, pool->rkey, qp->qp_num, port.lid };
  trade(socket, &peer, sizeof peer);

  struct ibv_qp_attr a = { .qp_state = IBV_QPS_INIT, .port_num = 1, .qp_access_flags = access, .path_mtu = IBV_MTU_4096,
                           .dest_qp_num = peer.qpn, .ah_attr = { .dlid = peer.lid, .port_num = 1 }, .min_rnr_timer = 1,
                           .timeout = 14, .retry_cnt = 7, .rnr_retry = 7 };
  require(!ibv_modify_qp(qp, &a, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS), "INIT");
  a.qp_state = IBV_QPS_RTR;
  require(!ibv_modify_qp(qp, &a, IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN
                                     | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER), "RTR");
  a.qp_state = IBV_QPS_RTS;
  require(!ibv_modify_qp(qp, &a, IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY
                                     | IBV_QP_MAX_QP_RD_ATOMIC), "RTS");
}

static struct ibv_sge buffer(uint64_t message, uint32_t slots) {
  return (struct ibv_sge){ (uintptr_t)pool->addr + (message & (slots - 1)) * size, size, pool->lkey };
}

static int poll_completions(struct ibv_wc *wc) {
  int count = ibv_poll_cq(cq, DEPTH, wc);
  for (int i = 0; i < count; i++) require(wc[i].status == IBV_WC_SUCCESS, "a work request");
  return count;
}

static void post_receive(uint64_t message) {
  struct ibv_sge sge = buffer(message, receiver_slots);
  struct ibv_recv_wr wr = { .wr_id = message, .sg_list = &sge, .num_sge = 1 }, *bad;
  require(!ibv_post_recv(qp, &wr, &bad), "ibv_post_recv");
}

static void check(uint64_t message) {
  uint64_t *words = (uint64_t *)buffer(message, receiver_slots).addr;
  require(words[0] == ~message && words[size / 8 - 1] == ~message && !memcmp(words + 1, body, size - 16), "a message's check");
  words[0] = 0;
}

static void receive(uint64_t messages) {
  struct ibv_wc wc[DEPTH];
  for (uint64_t done = 0; messages - done >= messages_per_receive;)
    for (int i = 0, count = poll_completions(wc); i < count; i++, done += messages_per_receive) {
      for (uint32_t nth = 0; checks && nth < messages_per_receive; nth++) check(done + nth);
      post_receive(wc[i].wr_id);
    }
}

// Posts the messages from `first` to just before `end`, and returns the seconds that it took.
static double post_all(uint64_t first, uint64_t end, enum ibv_wr_opcode opcode) {
  struct timespec start, stop;
  struct ibv_wc wc[DEPTH];
  uint64_t every = size > SIGNAL_EACH_ABOVE ? 1 : SIGNAL_EVERY;
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (uint64_t posted = first, done = first; done < end;) {
    for (; posted < end && posted - done < DEPTH; posted++) {
      struct ibv_sge sge = buffer(posted, DEPTH);
      if (checks) ((uint64_t *)sge.addr)[0] = ((uint64_t *)sge.addr)[size / 8 - 1] = ~posted;
      int silent = (posted + 1) & (messages_per_receive - 1);
      struct ibv_send_wr wr = { .wr_id = posted + 1, .sg_list = &sge, .num_sge = 1, .opcode = silent ? IBV_WR_RDMA_WRITE : opcode,
                                .send_flags = (posted + 1) % every && posted + 1 < end ? 0 : IBV_SEND_SIGNALED,
                                .wr.rdma = { peer.address + (posted & (receiver_slots - 1)) * size, peer.rkey } }, *bad;
      require(!ibv_post_send(qp, &wr, &bad), "ibv_post_send");
    }
    int count = poll_completions(wc);
    if (count > 0) done = wc[count - 1].wr_id;
  }
  clock_gettime(CLOCK_MONOTONIC, &stop);
  return stop.tv_sec - start.tv_sec + (stop.tv_nsec - start.tv_nsec) / 1e9;
}

int main(int argc, char **argv) {
  require(argc == 7, "reading the six arguments");
  int sends = !strcmp(argv[1], "send"), sockets[2];
  checks = !strcmp(argv[4], "check");
  if (checks) receiver_slots = CHECKED_SLOTS, messages_per_receive = sends ? 1 : ANNOUNCE_EVERY;
  uint64_t messages = atoll(argv[3]), lap = 2 * DEPTH;
  size = atoi(argv[2]);
  body = memset(malloc(size), 1, size);
  require(!socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), "socketpair");
  int server = fork() == 0, socket = sockets[server];
  close(sockets[!server]);
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET(atoi(argv[server ? 5 : 6]), &cpus);
  require(!sched_setaffinity(0, sizeof cpus, &cpus), "sched_setaffinity");
  connect_queue_pair(socket, server ? receiver_slots : DEPTH);

  char word = 0;
  // Only an announcement waits for a receive, so with one fewer the writes before it find free slots.
  uint32_t receives = receiver_slots / messages_per_receive - (messages_per_receive > 1);
  for (uint32_t i = 0; server && i < receives; i++) post_receive(i);
  trade(socket, &word, 1);
  if (server && (sends || checks)) receive(lap + messages);
  if (!server) {
    // A target that checks must be told of the writes, and holds the writer back by the receive that this takes.
    enum ibv_wr_opcode opcode = sends ? IBV_WR_SEND : checks ? IBV_WR_RDMA_WRITE_WITH_IMM : IBV_WR_RDMA_WRITE;
    post_all(0, lap, opcode);
    puts("#bytes are on their way"), fflush(stdout);  // lab/bench waits for perftest's table header
    printf("%.3f\n", messages * size * 8 / post_all(lap, lap + messages, opcode) / 1e9);
  }
  trade(socket, &word, 1);
  wait(NULL);
}
