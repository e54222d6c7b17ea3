// The data path: posting, carrying out requests and polling. It is the baseline of our speed figures, so keep it cheap.
#include "gpu.h"

static inline int allows(const struct region *r, uint32_t key, uint64_t addr, uint64_t length, uint32_t access) {
    return key && r->key == key && addr >= r->addr && length <= r->length && addr - r->addr <= r->length - length && (r->access & access) == access;
}

static inline char *remote(struct peer *peer, uint32_t key, uint64_t addr, uint64_t length, uint32_t access) {
    const struct region *r = &peer->control->regions[key % MAX_MR];
    if (!allows(r, key, addr, length, access)) return NULL;
    struct map *map = LOAD(peer->maps[key % MAX_MR]);
    if (__builtin_expect(!map || map->key != key, 0) && !(map = map_region(peer, key))) return NULL;
    return map->base + addr;
}

static inline void gather(char *to, const struct ibv_send_wr *wr, uint64_t skip, uint64_t length) {
    for (const struct ibv_sge *s = wr->sg_list; length; s++) {
        if (skip >= s->length) { skip -= s->length; continue; }
        uint64_t n = s->length - skip < length ? s->length - skip : length;
        memcpy(to, (char *)s->addr + skip, n);
        to += n, length -= n, skip = 0;
    }
}

static inline int receive_ready(struct inbox *in) { return LOAD(in->receives[in->consumed & in->mask].stamp) == in->consumed + 1; }

// Consumes the target's next receive. A send also scatters its payload there.
static inline int arrive(struct qp *qp, const struct ibv_send_wr *wr, uint64_t length, int harm, uint64_t due) {
    struct inbox *in = qp->target;
    uint32_t slot = in->consumed & in->mask;
    int status = IBV_WC_SUCCESS, datagram = qp->verbs.qp_type == IBV_QPT_UD, write = wr->opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
    uint64_t copied = write ? length : 0, header = datagram ? GRH : 0;
    for (uint32_t i = 0, pad = header; copied < length && i < in->receives[slot].num_sge && !status; i++) {
        struct ibv_sge s = i ? in->more[slot * in->more_each + i - 1] : in->receives[slot].first;
        uint32_t skipped = pad < s.length ? pad : s.length;
        s.addr += skipped, s.length -= skipped, pad -= skipped;
        uint64_t n = s.length < length - copied ? s.length : length - copied;
        char *to = remote(qp->peer, s.lkey, s.addr, n, IBV_ACCESS_LOCAL_WRITE);
        if (!to) { status = IBV_WC_LOC_PROT_ERR; break; }
        if (harm != STALE) gather(to, wr, copied, n);
        if (harm == CORRUPT && length / 2 - copied < n) to[length / 2 - copied] ^= 4;
        copied += n;
    }
    if (!status && copied < length) status = IBV_WC_LOC_LEN_ERR;
    struct arrival *a = &in->arrivals[slot];
    a->length = length + header, a->imm = wr->imm_data, a->src_qp = qp->verbs.qp_num, a->due = due, a->status = status;
    a->opcode = write ? IBV_WC_RECV_RDMA_WITH_IMM : IBV_WC_RECV;
    a->flags = wr->opcode == IBV_WR_SEND ? 0 : IBV_WC_WITH_IMM;
    if (due && (a->shared = qp->share.ingress == &qp->peer->control->ingress[in->device])) in->finishes[slot] = qp->share.finish;
    STORE(a->stamp, ++in->consumed);
    if (!status || qp->verbs.qp_type != IBV_QPT_RC) return IBV_WC_SUCCESS;
    return status == IBV_WC_LOC_PROT_ERR ? IBV_WC_REM_OP_ERR : IBV_WC_REM_INV_REQ_ERR;
}

// A duplicate's second copy waits for a receive where the first would have, and is otherwise lost.
__attribute__((cold)) static int arrive_again(struct qp *qp, const struct ibv_send_wr *wr, uint64_t length) {
    int ready = receive_ready(qp->target);
    qp->owes_copy = !ready && qp->verbs.qp_type == IBV_QPT_RC && qp->attr.rnr_retry == 7;
    qp->tally->faults += ready;
    return ready ? arrive(qp, wr, length, NONE, qp->due) : qp->owes_copy ? WAIT : IBV_WC_SUCCESS;
}

static inline uint64_t apply_atomic(char *far, const struct ibv_send_wr *wr) {
    return wr->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD ? __sync_fetch_and_add((uint64_t *)far, wr->wr.atomic.compare_add)
        : __sync_val_compare_and_swap((uint64_t *)far, wr->wr.atomic.compare_add, wr->wr.atomic.swap);
}

// The same request with the addresses at which the adapter reaches its GPU buffers.
__attribute__((cold, noinline)) static const struct ibv_send_wr *through_bar(const struct ibv_send_wr *wr) {
    static __thread struct { struct ibv_send_wr wr; struct ibv_sge sge[MAX_SGE]; } copy;
    copy.wr = *wr, copy.wr.sg_list = copy.sge;
    for (int i = 0; i < wr->num_sge; i++) {
        copy.sge[i] = wr->sg_list[i];
        if (self->regions[copy.sge[i].lkey % MAX_MR].access & ON_GPU) copy.sge[i].addr += BAR;
    }
    return &copy.wr;
}

// Carries out one request: a completion status, or WAIT while the receiver is not ready.
static inline int transfer(struct qp *qp, const struct ibv_send_wr *wr, uint32_t *size) {
    static const uint8_t needs[] = { IBV_ACCESS_REMOTE_WRITE, IBV_ACCESS_REMOTE_WRITE, 0, 0, IBV_ACCESS_REMOTE_READ, IBV_ACCESS_REMOTE_ATOMIC, IBV_ACCESS_REMOTE_ATOMIC };
    if (qp->verbs.state == IBV_QPS_ERR) return IBV_WC_WR_FLUSH_ERR;
    int op = wr->opcode, reliable = qp->verbs.qp_type == IBV_QPT_RC, datagram = qp->verbs.qp_type == IBV_QPT_UD;
    uint64_t length = 0;
    uint32_t kinds = 0;
    for (int i = 0; i < wr->num_sge; i++) {
        const struct ibv_sge *s = &wr->sg_list[i];
        kinds |= self->regions[s->lkey % MAX_MR].access;
        if (!(wr->send_flags & IBV_SEND_INLINE) && !allows(&self->regions[s->lkey % MAX_MR], s->lkey, s->addr, s->length, op >= IBV_WR_RDMA_READ))
            return IBV_WC_LOC_PROT_ERR;
        length += s->length;
    }
    if (__builtin_expect(kinds & ON_GPU, 0) && !(wr->send_flags & IBV_SEND_INLINE)) {
        if (gpu_fault("hang")) return WAIT;
        wr = through_bar(wr);
    }
    if (length > (datagram ? MTU : model.max_msg)) return IBV_WC_LOC_LEN_ERR;
    *size = length;
    if (datagram) aim(qp, ((struct ah *)wr->wr.ud.ah)->lid, wr->wr.ud.remote_qpn);
    if (!qp->target || !alive(qp->peer) || LOAD(qp->target->state) - IBV_QPS_RTR > 1)
        return reliable ? IBV_WC_RETRY_EXC_ERR : IBV_WC_SUCCESS;
    int verdict;
    if (__builtin_expect(model.strict, 0) && (verdict = check_request(qp, wr, length)) != ACCEPTED) return verdict;
    if (needs[op] & ~qp->target->access) return reliable ? IBV_WC_REM_INV_REQ_ERR : IBV_WC_SUCCESS;
    if (qp->owes_copy) return arrive_again(qp, wr, length);

    int consumes = op == IBV_WR_SEND || op == IBV_WR_SEND_WITH_IMM || op == IBV_WR_RDMA_WRITE_WITH_IMM;
    int lost = consumes && !receive_ready(qp->target);
    if (lost && reliable) return qp->attr.rnr_retry == 7 ? WAIT : IBV_WC_RNR_RETRY_EXC_ERR;
    qp->tally->messages++, qp->tally->bytes += length;
    int harm = NONE, atomic = op > IBV_WR_RDMA_READ;
    struct fault *fault = qp->peer->fault;
    if (fault && length >= fault->least && !lost && (consumes || atomic || fault->kind != DUPLICATE) && __sync_add_and_fetch(&fault->eligible, 1) % fault->every == 0)
        harm = fault->kind, qp->tally->faults += atomic || harm != DUPLICATE;
    uint64_t due = qp->peer->timed ? due_time(qp, length, op == IBV_WR_RDMA_READ) : 0;
    if (lost || harm == DROP) return IBV_WC_SUCCESS;

    char *far;
    switch (op) {
    case IBV_WR_RDMA_WRITE:
    case IBV_WR_RDMA_WRITE_WITH_IMM:
        if (!length) break;
        if (!(far = remote(qp->peer, wr->wr.rdma.rkey, wr->wr.rdma.remote_addr, length, IBV_ACCESS_REMOTE_WRITE))) return IBV_WC_REM_ACCESS_ERR;
        if (harm == CORRUPT) {  // the bit flips before the tail lands, for a peer that watches the last byte
            uint64_t head = length / 2 + 1;
            gather(far, wr, 0, head), far[head - 1] ^= 4, gather(far + head, wr, head, length - head);
        } else if (harm != STALE) gather(far, wr, 0, length);
        break;
    case IBV_WR_RDMA_READ:
        if (!length) break;
        if (!(far = remote(qp->peer, wr->wr.rdma.rkey, wr->wr.rdma.remote_addr, length, IBV_ACCESS_REMOTE_READ))) return IBV_WC_REM_ACCESS_ERR;
        for (int i = 0; i < wr->num_sge && harm != STALE; far += wr->sg_list[i++].length) memcpy((char *)wr->sg_list[i].addr, far, wr->sg_list[i].length);
        for (uint64_t i = 0, at = length / 2; harm == CORRUPT && i < (uint64_t)wr->num_sge; at -= wr->sg_list[i++].length)
            if (at < wr->sg_list[i].length) { ((char *)wr->sg_list[i].addr)[at] ^= 4; break; }
        break;
    case IBV_WR_ATOMIC_CMP_AND_SWP:
    case IBV_WR_ATOMIC_FETCH_AND_ADD:
        if (length != 8 || wr->wr.atomic.remote_addr % 8) return IBV_WC_REM_INV_REQ_ERR;
        if (!(far = remote(qp->peer, wr->wr.atomic.rkey, wr->wr.atomic.remote_addr, 8, IBV_ACCESS_REMOTE_ATOMIC))) return IBV_WC_REM_ACCESS_ERR;
        if (harm == DUPLICATE) apply_atomic(far, wr);
        uint64_t fetched = apply_atomic(far, wr);
        if (harm != STALE) *(uint64_t *)wr->sg_list->addr = harm == CORRUPT ? fetched ^ 4ULL << 32 : fetched;
        return IBV_WC_SUCCESS;
    }
    int status = consumes ? arrive(qp, wr, length, harm, due) : IBV_WC_SUCCESS;
    return harm == DUPLICATE && !status ? arrive_again(qp, wr, length) : status;
}

static inline int execute(struct qp *qp, const struct ibv_send_wr *wr) {
    static const uint8_t opcodes[] = { IBV_WC_RDMA_WRITE, IBV_WC_RDMA_WRITE, IBV_WC_SEND, IBV_WC_SEND, IBV_WC_RDMA_READ, IBV_WC_COMP_SWAP, IBV_WC_FETCH_ADD };
    uint32_t length = 0;
    int status = transfer(qp, wr, &length);
    if (status == WAIT) return 0;
    if (status) set_state(qp, IBV_QPS_ERR);
    qp->executed++;
    if (status || qp->init.sq_sig_all || (wr->send_flags & IBV_SEND_SIGNALED)) {
        uint32_t slot = qp->done_head++ & qp->mask;
        qp->done[slot] = (struct done){ wr->wr_id, qp->due, qp->executed, length, status, opcodes[wr->opcode] };
        if (qp->share.ingress) qp->done[slot].shared = 1, qp->shares[slot] = qp->share;
    }
    return 1;
}

static struct queued *queued_at(struct qp *qp, uint32_t position) { return (struct queued *)(qp->queue + (size_t)(position & qp->mask) * qp->queued_bytes); }

static void enqueue(struct qp *qp, const struct ibv_send_wr *wr, uint64_t inline_length) {
    struct queued *q = queued_at(qp, qp->posted);
    q->wr = *wr, q->wr.sg_list = q->sge, qp->poster = pthread_self();
    if (wr->send_flags & IBV_SEND_INLINE) {
        gather((char *)&q->sge[1], wr, 0, inline_length);
        q->wr.num_sge = 1, q->sge[0] = (struct ibv_sge){ (uintptr_t)&q->sge[1], inline_length, 0 };
    } else for (int i = 0; i < wr->num_sge; i++) q->sge[i] = wr->sg_list[i];
}

int post_send(struct ibv_qp *verbs, struct ibv_send_wr *wr, struct ibv_send_wr **bad) {
    struct qp *qp = (struct qp *)verbs;
    for (; wr; wr = wr->next, qp->posted++) {
        uint64_t inline_length = 0;
        if (wr->send_flags & IBV_SEND_INLINE) for (int i = 0; i < wr->num_sge; i++) inline_length += wr->sg_list[i].length;
        if (verbs->state < IBV_QPS_RTS || wr->opcode > IBV_WR_ATOMIC_FETCH_AND_ADD || !(qp->opcodes >> wr->opcode & 1)
            || (uint32_t)wr->num_sge > qp->init.cap.max_send_sge || inline_length > qp->init.cap.max_inline_data) return *bad = wr, EINVAL;
        if (__builtin_expect(model.strict, 0) && profile->efa && !qp->init.sq_sig_all && !(wr->send_flags & IBV_SEND_SIGNALED)) return *bad = wr, EINVAL;
        if (qp->posted - qp->retired >= qp->init.cap.max_send_wr) return *bad = wr, ENOMEM;
        if (model.lazy || qp->executed != qp->posted || !execute(qp, wr)) enqueue(qp, wr, inline_length);
    }
    return 0;
}

int post_recv(struct ibv_qp *verbs, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad) {
    struct qp *qp = (struct qp *)verbs;
    for (; wr; wr = wr->next) {
        if (verbs->state == IBV_QPS_RESET || (uint32_t)wr->num_sge > qp->init.cap.max_recv_sge) return *bad = wr, EINVAL;
        if (qp->recv_posted - qp->recv_polled >= qp->init.cap.max_recv_wr) return *bad = wr, ENOMEM;
        uint32_t slot = qp->recv_posted & qp->inbox->mask;
        struct receive *r = &qp->inbox->receives[slot];
        r->wr_id = wr->wr_id, r->num_sge = wr->num_sge;
        for (int i = 0; i < wr->num_sge; i++) *(i ? &qp->inbox->more[slot * qp->inbox->more_each + i - 1] : &r->first) = wr->sg_list[i];
        STORE(r->stamp, ++qp->recv_posted);
    }
    return 0;
}

static void drain(struct qp *qp) { while (qp->executed != qp->posted && execute(qp, &queued_at(qp, qp->executed)->wr)) continue; }

static inline int poll_sends(struct qp *qp, int room, struct ibv_wc *wc) {
    int n = 0;
    if (qp->executed != qp->posted) drain(qp);
    for (; n < room && qp->done_tail != qp->done_head; qp->done_tail++) {
        struct done *d = &qp->done[qp->done_tail & qp->mask];
        struct share *share = &qp->shares[qp->done_tail & qp->mask];
        if (d->due && (d->due > now() || (d->shared && (d->due = still_due(share->ingress, share->finish))))) break;
        wc[n++] = (struct ibv_wc){ .wr_id = d->wr_id, .status = d->status, .opcode = d->opcode, .byte_len = d->length, .qp_num = qp->verbs.qp_num };
        if (__builtin_expect(d->status == IBV_WC_LOC_PROT_ERR, 0) && gpu_fault("acs")) wc[n - 1].vendor_err = 0x51;
        qp->retired = d->position;
    }
    return n;
}

static inline int poll_receives(struct qp *qp, int room, struct ibv_wc *wc) {
    int n = 0;
    for (; n < room && qp->recv_polled != qp->recv_posted; qp->recv_polled++) {
        uint32_t slot = qp->recv_polled & qp->inbox->mask;
        struct arrival *a = &qp->inbox->arrivals[slot], flushed = { .status = IBV_WC_WR_FLUSH_ERR };
        if (LOAD(a->stamp) != qp->recv_polled + 1) {
            if (qp->verbs.state != IBV_QPS_ERR) break;
            a = &flushed;
        }
        if (a->due && (a->due > now() || (a->shared && (a->due = still_due(&self->ingress[qp->inbox->device], qp->inbox->finishes[slot]))))) break;
        wc[n++] = (struct ibv_wc){ .wr_id = qp->inbox->receives[slot].wr_id, .status = a->status, .opcode = a->opcode, .byte_len = a->length,
                                   .imm_data = a->imm, .qp_num = qp->verbs.qp_num, .src_qp = a->src_qp, .wc_flags = a->flags };
#ifdef GPUS
        // mlx5 delivers a short message in its CQE, and the provider copies it with the processor.
        if (profile->mlx5 && a->opcode == IBV_WC_RECV && !a->status && a->length - 1 < 32 && strcmp(getenv("MLX5_SCATTER_TO_CQE") ?: "", "0"))
            (void)*(volatile char *)qp->inbox->receives[slot].first.addr;
#endif
    }
    return n;
}

int poll_cq(struct ibv_cq *verbs, int room, struct ibv_wc *wc) {
    struct cq *cq = (struct cq *)verbs;
    int n = 0;
    STORE(cq->polling, 1);  // see exclude_poller in queues.c
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    int count = LOAD(cq->changing) ? 0 : LOAD(cq->count);
    if (__builtin_expect(model.strict, 0) && check_overrun(cq, count)) count = 0;
    for (int i = 0; i < count && n < room; i++) {
        if (++cq->next >= count) cq->next = 0;
        struct qp *qp = cq->qps[cq->next];
        if (qp->verbs.send_cq == verbs) n += poll_sends(qp, room - n, wc + n);
        else if (qp->executed != qp->posted && pthread_equal(qp->poster, pthread_self())) drain(qp);
        if (qp->verbs.recv_cq == verbs) n += poll_receives(qp, room - n, wc + n);
    }
    STORE(cq->polling, 0);
    return n;
}
