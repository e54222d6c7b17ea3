// Completion queues, queue pairs and address handles.
#include "simnic.h"
#include <linux/membarrier.h>
#include <sys/syscall.h>

static uint32_t ring_mask(uint32_t n) { uint32_t size = 2; while (size < n) size *= 2; return size - 1; }

struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *c) { return fail(EOPNOTSUPP); }
struct ibv_srq *ibv_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *a) { return fail(EOPNOTSUPP); }
int ibv_attach_mcast(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid) { return EOPNOTSUPP; }
struct ibv_qp_ex *ibv_qp_to_qp_ex(struct ibv_qp *qp) { return ((struct qp *)qp)->ex.wr_start ? (struct ibv_qp_ex *)qp : NULL; }

struct ibv_cq *ibv_create_cq(struct ibv_context *c, int size, void *user, struct ibv_comp_channel *channel, int vector) {
    if (size < 1 || size > profile->max_cqe) return fail(EINVAL);
    struct cq *cq = calloc(1, sizeof *cq);
    cq->verbs.context = c, cq->verbs.cq_context = user, cq->verbs.cqe = size;
    return &cq->verbs;
}
int ibv_destroy_cq(struct ibv_cq *cq) { return ((struct cq *)cq)->count ? EBUSY : (drop_events(cq->context, cq), free(cq), 0); }

// Off InfiniBand, a GID ends in what would be the process's LID.
static uint16_t lid_of(struct ibv_context *c, const struct ibv_ah_attr *a) {
    return port_of(c)->link_layer == IBV_LINK_LAYER_INFINIBAND ? a->dlid : a->grh.dgid.raw[14] << 8 | a->grh.dgid.raw[15];
}

struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *a) {
    if (model.strict && (errno = check_route(port_of(pd->context), a))) return NULL;
    struct ah *ah = calloc(1, sizeof *ah);
    ah->verbs.context = pd->context, ah->verbs.pd = pd, ah->lid = lid_of(pd->context, a);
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

struct ibv_qp *create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *init) {
    struct ibv_qp_cap *cap = &init->cap;
    struct pd *pd = (struct pd *)init->pd;
    if ((errno = check_create(init))) return NULL;
    uint32_t mask = ring_mask(cap->max_recv_wr), more_each = cap->max_recv_sge ? cap->max_recv_sge - 1 : 0;
    if ((mask + 1) * more_each > MORE_SGES) return fail(ENOMEM);
    pthread_mutex_lock(&lock);
    static uint32_t turn;  // numbers go round, so that an old peer does not reach the next queue pair
    for (int i = 0; i < MAX_QP && self->inboxes[turn % MAX_QP].mask; i++) turn++;
    struct inbox *in = &self->inboxes[turn++ % MAX_QP];
    if (in->mask) return pthread_mutex_unlock(&lock), fail(ENOMEM);
    in->mask = mask, in->more_each = more_each, in->consumed = in->access = 0, in->device = context->device - devices, in->pd = pd->number;
    in->network = port_of(context)->down ? 0 : port_of(context)->link_layer + 1;
    for (uint32_t i = 0; i <= in->mask; i++) in->receives[i].stamp = in->arrivals[i].stamp = 0;
    pd->users++;
    pthread_mutex_unlock(&lock);

    struct qp *qp = memset(aligned_alloc(64, sizeof *qp), 0, sizeof *qp);
    qp->verbs = (struct ibv_qp){ .context = context, .qp_context = init->qp_context, .pd = init->pd, .send_cq = init->send_cq, .recv_cq = init->recv_cq,
        .qp_num = qp_number(in - self->inboxes), .qp_type = init->qp_type };
    memcpy(&qp->init, init, sizeof qp->init);
    qp->inbox = in, qp->mask = ring_mask(cap->max_send_wr), qp->tally = &tallies[in - self->inboxes];
    qp->opcodes = init->qp_type == IBV_QPT_RC ? 0x7f : init->qp_type == IBV_QPT_UC ? 0x0f : 0x0c;  // all; writes and sends; sends
    int declares = init->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
    if (declares) qp->opcodes &= init->send_ops_flags, add_builders(&qp->ex);  // the flags are in the opcodes' order
    qp->queued_bytes = sizeof(struct queued) + (cap->max_send_sge + 2 + cap->max_inline_data / sizeof(struct ibv_sge)) * sizeof(struct ibv_sge);
    qp->queue = calloc(qp->mask + 1, qp->queued_bytes), qp->done = calloc(qp->mask + 1, sizeof *qp->done);
    qp->shares = calloc(qp->mask + 1, sizeof *qp->shares);
    pthread_mutex_lock(&attachments);
    attach((struct cq *)init->send_cq, qp);
    if (init->recv_cq != init->send_cq) attach((struct cq *)init->recv_cq, qp);
    pthread_mutex_unlock(&attachments);
    TRACE("create_qp type=%d send_wr=%u recv_wr=%u inline=%u declared=%d thread_domain=%d", init->qp_type, cap->max_send_wr, cap->max_recv_wr,
          cap->max_inline_data, !!declares, pd->td ? pd->td->number : 0);
    return &qp->verbs;
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *init) {
    struct ibv_qp_init_attr_ex ex;
    memcpy(memset(&ex, 0, sizeof ex), init, sizeof *init);
    ex.comp_mask = IBV_QP_INIT_ATTR_PD, ex.pd = pd;
    return create_qp_ex(pd->context, &ex);
}

// As mlx5r_ib_rate in the kernel's hw/mlx5/qp.c: a code that the firmware lacks gives way to the next lower, silently.
static void set_static_rate(struct qp *qp, int code) {
    static const double gbps[] = { 0, 0, 2.5, 10, 30, 5, 20, 40, 60, 80, 120, 14, 56, 112, 168, 25, 100, 200, 300, 28, 50, 400 };
    if (code > IBV_RATE_400_GBPS) code = IBV_RATE_400_GBPS;
    while (code && !(profile->static_rates >> code & 1)) code--;
    qp->attr.ah_attr.static_rate = code;
    if (code && qp->peer) qp->egress.ns_per_byte = 8 / gbps[code], qp->peer->timed = 1;
}

int ibv_modify_qp(struct ibv_qp *verbs, struct ibv_qp_attr *a, int mask) {
    struct qp *qp = (struct qp *)verbs;
    struct inbox *in = qp->inbox;
    int error = model.strict ? check_modify(qp, a, mask) : 0;
    if (error) return errno = error;
    if ((mask & IBV_QP_STATE) && a->qp_state != verbs->state + 1 && a->qp_state != verbs->state && a->qp_state != IBV_QPS_ERR) return errno = EINVAL;
#define TAKE(bit, field) if (mask & IBV_QP_##bit) qp->attr.field = a->field
    TAKE(ACCESS_FLAGS, qp_access_flags); TAKE(QKEY, qkey); TAKE(AV, ah_attr); TAKE(PATH_MTU, path_mtu); TAKE(DEST_QPN, dest_qp_num);
    TAKE(RQ_PSN, rq_psn); TAKE(SQ_PSN, sq_psn); TAKE(MAX_DEST_RD_ATOMIC, max_dest_rd_atomic); TAKE(MAX_QP_RD_ATOMIC, max_rd_atomic);
    TAKE(TIMEOUT, timeout); TAKE(RETRY_CNT, retry_cnt); TAKE(RNR_RETRY, rnr_retry); TAKE(MIN_RNR_TIMER, min_rnr_timer);
    struct ibv_qp_attr *t = &qp->attr;
    in->access = t->qp_access_flags, in->qkey = t->qkey, in->psn = t->rq_psn, in->peer_qpn = t->dest_qp_num, in->mtu = t->path_mtu, in->reads = t->max_dest_rd_atomic;
    if ((mask & IBV_QP_AV) && (mask & IBV_QP_DEST_QPN)) {
        struct ibv_gid_entry source;
        in->gid_type = a->ah_attr.is_global && !gid_entry(port_of(verbs->context), a->ah_attr.grh.sgid_index, &source) ? source.gid_type : IBV_GID_TYPE_IB;
        aim(qp, lid_of(verbs->context, &a->ah_attr), a->dest_qp_num);
        set_static_rate(qp, a->ah_attr.static_rate);
    }
    if (!(mask & IBV_QP_STATE)) return 0;
    if (a->qp_state == IBV_QPS_RTS)
        TRACE("ready timeout=%d retry_cnt=%d max_rd_atomic=%d max_dest_rd_atomic=%d global=%d sgid_index=%d flow_label=%u static_rate=%d hop_limit=%d dlid=%d", t->timeout, t->retry_cnt,
              t->max_rd_atomic, t->max_dest_rd_atomic, t->ah_attr.is_global, t->ah_attr.grh.sgid_index, t->ah_attr.grh.flow_label, t->ah_attr.static_rate,
              t->ah_attr.grh.hop_limit, t->ah_attr.dlid);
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
    ((struct pd *)verbs->pd)->users--;
    leave_peer(qp);
    pthread_mutex_unlock(&lock);
    drop_events(verbs->context, qp);
    free(qp->queue), free(qp->done), free(qp->shares), free(qp);
    return 0;
}
