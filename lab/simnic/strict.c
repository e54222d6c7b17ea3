// What adapters refuse. Without a profile only the limits of check_create apply. Kernel paths are under
// drivers/infiniband in Linux 6.12, and providers/ is rdma-core's.
#include "simnic.h"

static uint64_t round_up(uint64_t n, uint64_t unit) { return (n + unit - 1) / unit * unit; }

// providers/mlx5/verbs.c, sq_overhead to mlx5_calc_sq_size: every entry has room for the largest opcode that the queue pair
// may use, which is the binding of a memory window unless it declares its opcodes. max_qp_wr counts blocks of 64 bytes.
static int fits_mlx5(const struct ibv_qp_init_attr_ex *init) {
    enum { RDMA = IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM | IBV_QP_EX_WITH_RDMA_READ,
           ATOMIC = IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP | IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD, WINDOW = IBV_QP_EX_WITH_BIND_MW | IBV_QP_EX_WITH_LOCAL_INV };
    uint64_t ops = init->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS ? init->send_ops_flags : WINDOW;
    uint64_t head = init->qp_type == IBV_QPT_UD ? 64 : ops & WINDOW ? 192 : ops & ATOMIC ? 48 : ops & RDMA ? 32 : 16;
    uint64_t sges = 16 * init->cap.max_send_sge, data = init->cap.max_inline_data ? round_up(4 + init->cap.max_inline_data, 16) : 0;
    uint64_t entry = round_up(head + (sges > data ? sges : data), 64);
    return entry <= 1024 && entry * init->cap.max_send_wr <= 64ull * profile->max_send_wr;
}

int check_create(struct ibv_qp_init_attr_ex *init) {
    const struct ibv_qp_cap *cap = &init->cap;
    if (init->qp_type > IBV_QPT_UD || !(profile->transports >> init->qp_type & 1)) return EOPNOTSUPP;
    if (!(init->comp_mask & IBV_QP_INIT_ATTR_PD) || cap->max_send_wr > (uint32_t)profile->max_send_wr || cap->max_recv_wr > (uint32_t)profile->max_recv_wr
        || cap->max_send_sge > (uint32_t)model.max_sge || cap->max_recv_sge > (uint32_t)model.max_sge || cap->max_inline_data > (uint32_t)profile->max_inline) return EINVAL;
    // providers/mlx5/qp.c, mlx5_qp_fill_wr_pfns: an opcode that the transport lacks.
    uint64_t possible = init->qp_type == IBV_QPT_RC ? (profile->atomics ? 0x7f : 0x1f) : init->qp_type == IBV_QPT_UC ? 0x0f : 0x0c;
    if ((init->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS) && (init->send_ops_flags & 0x7f & ~possible)) return EOPNOTSUPP;
    return profile->mlx5 && !fits_mlx5(init) ? EINVAL : 0;
}

static int is_ipv4(const union ibv_gid *gid) { return !gid->global.subnet_prefix && gid->raw[10] == 0xff; }

// core/verbs.c, rdma_check_ah_attr and rdma_fill_sgid_attr; core/addr.c, rdma_resolve_ip, for the families.
int check_route(const struct port *port, const struct ibv_ah_attr *route) {
    struct ibv_gid_entry source;
    if (route->port_num != 1 || (port->grh_required && !route->is_global)) return EINVAL;
    if (!route->is_global) return 0;
    int error = gid_entry(port, route->grh.sgid_index, &source);
    return error ? error : is_ipv4(&source.gid) != is_ipv4(&route->grh.dgid) ? EINVAL : 0;
}

// core/verbs.c, qp_state_table: what each transition requires, and what else it allows.
static int has_exact_mask(int type, int from, int to, int mask) {
    int rc = type == IBV_QPT_RC, ud = type == IBV_QPT_UD, rights = ud ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS, required = 0, optional = 0;
    int while_sending = IBV_QP_CUR_STATE | rights | (ud ? 0 : IBV_QP_ALT_PATH | IBV_QP_PATH_MIG_STATE) | (rc ? IBV_QP_MIN_RNR_TIMER : 0);
    if (to == IBV_QPS_INIT && from <= to) *(from == to ? &optional : &required) = IBV_QP_PKEY_INDEX | IBV_QP_PORT | rights;
    else if (to == IBV_QPS_RTR && from == IBV_QPS_INIT) {
        required = (ud ? 0 : IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN) | (rc ? IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER : 0);
        optional = IBV_QP_PKEY_INDEX | rights | (ud ? 0 : IBV_QP_ALT_PATH);
    } else if (to == IBV_QPS_RTS && (from == IBV_QPS_RTR || from == to)) {
        if (from != to) required = IBV_QP_SQ_PSN | (rc ? IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC : 0);
        optional = while_sending;
    } else if (to != IBV_QPS_RESET && (to != IBV_QPS_ERR || from == IBV_QPS_RESET)) return 0;
    return (mask & required) == required && !(mask & ~(required | optional | IBV_QP_STATE));
}

int check_modify(struct qp *qp, const struct ibv_qp_attr *a, int mask) {
    if (!has_exact_mask(qp->verbs.qp_type, qp->verbs.state, mask & IBV_QP_STATE ? a->qp_state : qp->verbs.state, mask)) return EINVAL;
    if (((mask & IBV_QP_PORT) && a->port_num != 1) || ((mask & IBV_QP_PKEY_INDEX) && a->pkey_index)) return EINVAL;
    if ((mask & IBV_QP_PATH_MTU) && (a->path_mtu < IBV_MTU_256 || a->path_mtu > IBV_MTU_4096)) return EINVAL;
    if ((mask & IBV_QP_MAX_DEST_RD_ATOMIC) && a->max_dest_rd_atomic > profile->max_reads) return EINVAL;
    // hw/mlx5/qp.c refuses this, where hw/bnxt_re/ib_verbs.c lowers it.
    if ((mask & IBV_QP_MAX_QP_RD_ATOMIC) && a->max_rd_atomic > profile->max_reads && profile->mlx5) return EINVAL;
    return mask & IBV_QP_AV ? check_route(port_of(qp->verbs.context), &a->ah_attr) : 0;
}

static int is_port_down(struct qp *qp) {
    static uint64_t requests;
    if (model.port_down_after && __sync_add_and_fetch(&requests, 1) == model.port_down_after)
        raise_event(qp->verbs.context, (struct ibv_async_event){ .element.port_num = 1, .event_type = IBV_EVENT_PORT_ERR }), model.port_down = 1;
    return model.port_down;
}

// What a responder does with a request, as in sw/rxe/rxe_recv.c (Q_Key, addresses) and rxe_resp.c (PSN, length, key, read resources).
// Returns ACCEPTED, or the sender's completion status.
int check_request(struct qp *qp, const struct ibv_send_wr *wr, uint64_t length) {
    const struct inbox *in = qp->target;
    int rc = qp->verbs.qp_type == IBV_QPT_RC, op = wr->opcode, silence = rc ? IBV_WC_RETRY_EXC_ERR : IBV_WC_SUCCESS;
    for (int i = 0; i < wr->num_sge && !(wr->send_flags & IBV_SEND_INLINE); i++)
        if (self->regions[wr->sg_list[i].lkey % MAX_MR].pd != qp->inbox->pd) return IBV_WC_LOC_PROT_ERR;
    if (is_port_down(qp)) return silence;
    if (qp->verbs.qp_type == IBV_QPT_UD) return (wr->wr.ud.remote_qkey >> 31 ? qp->attr.qkey : wr->wr.ud.remote_qkey) == in->qkey ? ACCEPTED : silence;
    if (in->gid_type != qp->inbox->gid_type || (rc && (in->peer_qpn != qp->verbs.qp_num || ((in->psn ^ qp->attr.sq_psn) & 0xffffff)))) return silence;
    uint32_t smaller_mtu = 128 << (in->mtu < qp->attr.path_mtu ? in->mtu : qp->attr.path_mtu);
    if (in->mtu != qp->attr.path_mtu && length > smaller_mtu) return rc ? IBV_WC_REM_INV_REQ_ERR : IBV_WC_SUCCESS;
    if (op >= IBV_WR_RDMA_READ && qp->attr.max_rd_atomic > in->reads && qp->executed - qp->retired >= in->reads) return IBV_WC_REM_INV_REQ_ERR;
    if (op == IBV_WR_SEND || op == IBV_WR_SEND_WITH_IMM || !length) return ACCEPTED;
    uint32_t key = op > IBV_WR_RDMA_READ ? wr->wr.atomic.rkey : wr->wr.rdma.rkey;
    return qp->peer->control->regions[key % MAX_MR].pd == in->pd ? ACCEPTED : rc ? IBV_WC_REM_ACCESS_ERR : IBV_WC_SUCCESS;
}

// sw/rxe/rxe_cq.c, rxe_cq_post: a full queue raises IBV_EVENT_CQ_ERR. It is fullest just before a poll, and is dead from then on.
int check_overrun(struct cq *cq, int count) {
    uint64_t entries = 0;
    for (int i = 0; i < count; i++) {
        struct qp *qp = cq->qps[i];
        if (qp->verbs.send_cq == &cq->verbs) entries += qp->done_head - qp->done_tail;
        if (qp->verbs.recv_cq == &cq->verbs && qp->verbs.state != IBV_QPS_ERR) entries += (int32_t)(LOAD(qp->inbox->consumed) - qp->recv_polled);
    }
    if (cq->overrun || (int64_t)entries <= cq->verbs.cqe) return cq->overrun;
    raise_event(cq->verbs.context, (struct ibv_async_event){ .element.cq = &cq->verbs, .event_type = IBV_EVENT_CQ_ERR });
    for (int i = 0; i < count; i++) set_state(cq->qps[i], IBV_QPS_ERR);
    return cq->overrun = 1;
}
