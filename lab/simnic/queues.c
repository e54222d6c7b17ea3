// Completion queues, queue pairs and address handles.
#include "simnic.h"
#include <linux/membarrier.h>
#include <sys/syscall.h>

static uint32_t ring_mask(uint32_t n) { uint32_t size = 2; while (size < n) size *= 2; return size - 1; }

struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *c) { return fail(EOPNOTSUPP); }
struct ibv_srq *ibv_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *a) { return fail(EOPNOTSUPP); }
int ibv_attach_mcast(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid) { return EOPNOTSUPP; }
struct ibv_qp_ex *ibv_qp_to_qp_ex(struct ibv_qp *qp) { return NULL; }

struct ibv_cq *ibv_create_cq(struct ibv_context *c, int size, void *user, struct ibv_comp_channel *channel, int vector) {
    if (size < 1 || size > 1 << 22) return fail(EINVAL);
    struct cq *cq = calloc(1, sizeof *cq);
    cq->verbs.context = c, cq->verbs.cq_context = user, cq->verbs.cqe = size;
    return &cq->verbs;
}
int ibv_destroy_cq(struct ibv_cq *cq) { return ((struct cq *)cq)->count ? EBUSY : (free(cq), 0); }

struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *a) {
    struct ah *ah = calloc(1, sizeof *ah);
    ah->verbs.context = pd->context, ah->verbs.pd = pd, ah->lid = a->dlid;
    return &ah->verbs;
}
int ibv_destroy_ah(struct ibv_ah *ah) { free(ah); return 0; }

static void attach(struct cq *cq, struct qp *qp) { cq->qps[cq->count] = qp, STORE(cq->count, cq->count + 1); }

// Waits out a poll on another thread, and makes later ones find nothing. The barrier that both sides
// need is forced on the poller from here, so that polling pays for none.
static void exclude_poller(struct cq *cq) {
    STORE(cq->changing, 1);
    syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0);
    while (LOAD(cq->polling)) sched_yield();
}

// A poller may want `lock` in order to map a region, so this has a lock of its own.
static pthread_mutex_t attachments = PTHREAD_MUTEX_INITIALIZER;

static void detach(struct cq *cq, struct qp *qp) {
    exclude_poller(cq);
    for (int i = 0; i < cq->count; i++) if (cq->qps[i] == qp) cq->qps[i] = cq->qps[--cq->count];
    STORE(cq->changing, 0);
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *init) {
    struct ibv_qp_cap *cap = &init->cap;
    if (init->qp_type < IBV_QPT_RC || init->qp_type > IBV_QPT_UD || cap->max_send_wr > MAX_WR || cap->max_recv_wr > MAX_WR
        || cap->max_send_sge > (uint32_t)model.max_sge || cap->max_recv_sge > (uint32_t)model.max_sge || cap->max_inline_data > MAX_INLINE) return fail(EINVAL);
    pthread_mutex_lock(&lock);
    static uint32_t turn;  // numbers go round, so that an old peer does not reach the next queue pair
    for (int i = 0; i < MAX_QP && self->inboxes[turn % MAX_QP].mask; i++) turn++;
    struct inbox *in = &self->inboxes[turn++ % MAX_QP];
    if (in->mask) return pthread_mutex_unlock(&lock), fail(ENOMEM);
    in->mask = ring_mask(cap->max_recv_wr), in->consumed = in->access = 0, in->device = pd->context->device - devices;
    for (uint32_t i = 0; i <= in->mask; i++) in->receives[i].stamp = in->arrivals[i].stamp = 0;
    pthread_mutex_unlock(&lock);
    struct qp *qp = calloc(1, sizeof *qp);
    qp->verbs = (struct ibv_qp){ .context = pd->context, .qp_context = init->qp_context, .pd = pd, .send_cq = init->send_cq, .recv_cq = init->recv_cq,
        .qp_num = qp_number(in - self->inboxes), .qp_type = init->qp_type };
    qp->init = *init, qp->inbox = in, qp->mask = ring_mask(cap->max_send_wr), qp->tally = &tallies[in - self->inboxes];
    qp->opcodes = init->qp_type == IBV_QPT_RC ? 0x7f : init->qp_type == IBV_QPT_UC ? 0x0f : 0x0c;  // all; writes and sends; sends
    qp->queue = calloc(qp->mask + 1, sizeof *qp->queue), qp->done = calloc(qp->mask + 1, sizeof *qp->done);
    qp->shares = calloc(qp->mask + 1, sizeof *qp->shares);
    pthread_mutex_lock(&attachments);
    attach((struct cq *)init->send_cq, qp);
    if (init->recv_cq != init->send_cq) attach((struct cq *)init->recv_cq, qp);
    pthread_mutex_unlock(&attachments);
    return &qp->verbs;
}

int ibv_modify_qp(struct ibv_qp *verbs, struct ibv_qp_attr *a, int mask) {
    struct qp *qp = (struct qp *)verbs;
    if (mask & IBV_QP_ACCESS_FLAGS) qp->inbox->access = qp->attr.qp_access_flags = a->qp_access_flags;
    if (!(mask & IBV_QP_STATE)) return 0;
    if (a->qp_state != verbs->state + 1 && a->qp_state != verbs->state && a->qp_state != IBV_QPS_ERR) return EINVAL;
    if ((mask & IBV_QP_AV) && (mask & IBV_QP_DEST_QPN)) aim(qp, a->ah_attr.dlid, a->dest_qp_num);
    if (mask & IBV_QP_RNR_RETRY) qp->attr.rnr_retry = a->rnr_retry;
    if (mask & IBV_QP_PATH_MTU) qp->attr.path_mtu = a->path_mtu;
    set_state(qp, a->qp_state);
    return 0;
}

int ibv_query_qp(struct ibv_qp *verbs, struct ibv_qp_attr *a, int mask, struct ibv_qp_init_attr *init) {
    struct qp *qp = (struct qp *)verbs;
    *a = qp->attr, *init = qp->init;
    a->qp_state = a->cur_qp_state = verbs->state, a->cap = init->cap;
    return 0;
}

int ibv_destroy_qp(struct ibv_qp *verbs) {
    struct qp *qp = (struct qp *)verbs;
    pthread_mutex_lock(&attachments);
    detach((struct cq *)verbs->send_cq, qp);
    if (verbs->recv_cq != verbs->send_cq) detach((struct cq *)verbs->recv_cq, qp);
    pthread_mutex_unlock(&attachments);
    pthread_mutex_lock(&lock);
    set_state(qp, IBV_QPS_RESET);
    qp->inbox->mask = 0;
    leave_peer(qp);
    pthread_mutex_unlock(&lock);
    free(qp->queue), free(qp->done), free(qp->shares), free(qp);
    return 0;
}
