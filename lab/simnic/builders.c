// The ibv_wr_* calls, which stock perftest uses on the adapters that it knows. Each request is built as an
// ibv_send_wr, and posted when the next begins.
#include "simnic.h"

static struct ibv_send_wr *built(struct ibv_qp_ex *ex) { return &((struct qp *)ex)->built.wr; }

static int complete(struct ibv_qp_ex *ex) {
    struct qp *qp = (struct qp *)ex;
    struct ibv_send_wr *bad;
    if (qp->built.open && !qp->built.error) qp->built.error = post_send(&qp->verbs, &qp->built.wr, &bad);
    qp->built.open = 0;
    return qp->built.error;
}

static struct ibv_send_wr *begin(struct ibv_qp_ex *ex, enum ibv_wr_opcode opcode, uint32_t imm) {
    struct qp *qp = (struct qp *)ex;
    complete(ex);
    qp->built.open = 1;
    qp->built.wr = (struct ibv_send_wr){ .wr_id = ex->wr_id, .sg_list = qp->built.sge, .opcode = opcode, .send_flags = ex->wr_flags & ~IBV_SEND_INLINE, .imm_data = imm };
    return &qp->built.wr;
}

static void rdma(struct ibv_send_wr *wr, uint32_t key, uint64_t addr) { wr->wr.rdma.rkey = key, wr->wr.rdma.remote_addr = addr; }
static void atomic(struct ibv_send_wr *wr, uint32_t key, uint64_t addr, uint64_t operand, uint64_t swap) {
    wr->wr.atomic.rkey = key, wr->wr.atomic.remote_addr = addr, wr->wr.atomic.compare_add = operand, wr->wr.atomic.swap = swap;
}

static void restart(struct ibv_qp_ex *ex) { ((struct qp *)ex)->built.open = ((struct qp *)ex)->built.error = 0; }
static void wr_send(struct ibv_qp_ex *ex) { begin(ex, IBV_WR_SEND, 0); }
static void wr_send_imm(struct ibv_qp_ex *ex, __be32 imm) { begin(ex, IBV_WR_SEND_WITH_IMM, imm); }
static void wr_write(struct ibv_qp_ex *ex, uint32_t key, uint64_t addr) { rdma(begin(ex, IBV_WR_RDMA_WRITE, 0), key, addr); }
static void wr_write_imm(struct ibv_qp_ex *ex, uint32_t key, uint64_t addr, __be32 imm) { rdma(begin(ex, IBV_WR_RDMA_WRITE_WITH_IMM, imm), key, addr); }
static void wr_read(struct ibv_qp_ex *ex, uint32_t key, uint64_t addr) { rdma(begin(ex, IBV_WR_RDMA_READ, 0), key, addr); }
static void wr_add(struct ibv_qp_ex *ex, uint32_t key, uint64_t addr, uint64_t add) { atomic(begin(ex, IBV_WR_ATOMIC_FETCH_AND_ADD, 0), key, addr, add, 0); }
static void wr_swap(struct ibv_qp_ex *ex, uint32_t key, uint64_t addr, uint64_t compare, uint64_t swap) { atomic(begin(ex, IBV_WR_ATOMIC_CMP_AND_SWP, 0), key, addr, compare, swap); }

static void set_sges(struct ibv_qp_ex *ex, size_t count, const struct ibv_sge *list) {
    built(ex)->num_sge = count;
    if (count <= MAX_SGE) memcpy(built(ex)->sg_list, list, count * sizeof *list);
}
static void set_sge(struct ibv_qp_ex *ex, uint32_t key, uint64_t addr, uint32_t length) { set_sges(ex, 1, &(struct ibv_sge){ addr, length, key }); }
static void set_inline(struct ibv_qp_ex *ex, void *addr, size_t length) { set_sge(ex, 0, (uintptr_t)addr, length), built(ex)->send_flags |= IBV_SEND_INLINE; }
static void set_ud(struct ibv_qp_ex *ex, struct ibv_ah *ah, uint32_t qpn, uint32_t qkey) { built(ex)->wr.ud.ah = ah, built(ex)->wr.ud.remote_qpn = qpn, built(ex)->wr.ud.remote_qkey = qkey; }

void add_builders(struct ibv_qp_ex *ex) {
    ex->wr_start = ex->wr_abort = restart, ex->wr_complete = complete;
    ex->wr_send = wr_send, ex->wr_send_imm = wr_send_imm, ex->wr_rdma_write = wr_write, ex->wr_rdma_write_imm = wr_write_imm, ex->wr_rdma_read = wr_read;
    ex->wr_atomic_fetch_add = wr_add, ex->wr_atomic_cmp_swp = wr_swap;
    ex->wr_set_sge = set_sge, ex->wr_set_sge_list = set_sges, ex->wr_set_inline_data = set_inline, ex->wr_set_ud_addr = set_ud;
}
