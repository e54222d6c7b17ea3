// The devices, and what they say of themselves.
#include "simnic.h"
#include <sys/eventfd.h>

struct ibv_device devices[MAX_DEVICES];  // named by choose_profile

static int req_notify_cq(struct ibv_cq *cq, int solicited_only) { return EOPNOTSUPP; }

struct ibv_device **ibv_get_device_list(int *count) {
    struct ibv_device **list = calloc(MAX_DEVICES + 1, sizeof *list);
    int present = 0;
    for (int i = 0; i < device_count(); i++) if (!ports[i].absent) list[present++] = &devices[i];
    if (count) *count = present;
    return list;
}
void ibv_free_device_list(struct ibv_device **list) { free(list); }
__be64 ibv_get_device_guid(struct ibv_device *d) {
    uint32_t node = 0;
    for (const char *c = getenv("SIMNIC_NODE"); c && *c; c++) node = node * 31 + *c;
    return htobe64(0x0200000000000001 + ((uint64_t)node << 16) + (d - devices));
}
int ibv_get_device_index(struct ibv_device *d) { return d - devices; }
int ibv_fork_init(void) { return 0; }

static int query_device_ex(struct ibv_context *c, const struct ibv_query_device_ex_input *input, struct ibv_device_attr_ex *a, size_t size) {
    enum { ALL = IBV_ODP_SUPPORT_SEND | IBV_ODP_SUPPORT_RECV | IBV_ODP_SUPPORT_WRITE | IBV_ODP_SUPPORT_READ | IBV_ODP_SUPPORT_ATOMIC | IBV_ODP_SUPPORT_SRQ_RECV };
    memset(a, 0, size);
    if (profile->access & IBV_ACCESS_ON_DEMAND) a->odp_caps = (struct ibv_odp_caps){ IBV_ODP_SUPPORT, { ALL, 0, IBV_ODP_SUPPORT_SEND } };
    return ibv_query_device(c, &a->orig_attr);
}

struct ibv_context *ibv_open_device(struct ibv_device *d) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    int events = eventfd(0, EFD_CLOEXEC | EFD_SEMAPHORE);
    if (events < 0) return NULL;
    struct verbs_context *v = &((struct context *)calloc(1, sizeof(struct context)))->verbs;
    struct ibv_context *c = &v->context;
    c->device = d, c->async_fd = events, c->cmd_fd = -1, c->num_comp_vectors = 1;
    c->ops.post_send = post_send, c->ops.post_recv = post_recv, c->ops.poll_cq = poll_cq, c->ops.req_notify_cq = req_notify_cq;
    if (model.strict) c->abi_compat = __VERBS_ABI_IS_EXTENDED, v->sz = sizeof *v, v->query_device_ex = query_device_ex, v->create_qp_ex = create_qp_ex;
    if (profile->mlx5) v->alloc_td = alloc_td, v->dealloc_td = dealloc_td, v->alloc_parent_domain = alloc_parent_domain;
    return c;
}
int ibv_close_device(struct ibv_context *c) { drop_events(c, NULL), close(c->async_fd), free(context_of(c)); return 0; }

int ibv_query_device(struct ibv_context *c, struct ibv_device_attr *a) {
    const struct profile *p = profile;
    const char *part = for_device("SIMNIC_PART_ID", c->device - devices);
    *a = (struct ibv_device_attr){ .node_guid = ibv_get_device_guid(c->device), .max_mr_size = 1ull << 40, .page_size_cap = 4096,
        .vendor_id = p->vendor, .vendor_part_id = part ? (uint32_t)atoi(part) : p->part, .max_qp = MAX_QP, .max_qp_wr = p->max_send_wr < p->max_recv_wr ? p->max_send_wr : p->max_recv_wr,
        .max_sge = model.max_sge, .max_sge_rd = p->efa ? 1 : model.max_sge, .max_cq = 4096, .max_cqe = p->max_cqe, .max_mr = MAX_MR, .max_pd = 1024,
        .max_qp_rd_atom = p->max_reads, .max_qp_init_rd_atom = p->max_reads, .atomic_cap = p->atomics, .max_ah = 1024, .max_pkeys = 1, .phys_port_cnt = 1 };
    strcpy(a->fw_ver, p->firmware);
    return 0;
}

int ibv_query_port(struct ibv_context *c, uint8_t port, struct _compat_ibv_port_attr *out) {
    const struct port *p = port_of(c);
    struct ibv_port_attr a = { .state = model.port_down || p->down ? IBV_PORT_DOWN : IBV_PORT_ACTIVE, .max_mtu = IBV_MTU_4096, .active_mtu = IBV_MTU_4096,
        .gid_tbl_len = p->gid_table, .max_msg_sz = model.max_msg, .pkey_tbl_len = 1, .lid = p->link_layer == IBV_LINK_LAYER_INFINIBAND ? own_lid() : 0,
        .active_width = p->width, .active_speed = p->speed, .phys_state = p->down ? 2 : 5, .link_layer = p->link_layer, .flags = p->grh_required ? IBV_QPF_GRH_REQUIRED : 0 };
    if (port != 1) return EINVAL;
    memcpy(out, &a, offsetof(struct ibv_port_attr, port_cap_flags2));
    return 0;
}

int ibv_query_gid(struct ibv_context *c, uint8_t port, int index, union ibv_gid *gid) {
    struct ibv_gid_entry e;
    if (port != 1 || gid_entry(port_of(c), index, &e) == EINVAL) return errno = EINVAL, -1;
    return *gid = e.gid, 0;
}
#ifndef RDMA_CORE_28
int _ibv_query_gid_ex(struct ibv_context *c, uint32_t port, uint32_t index, struct ibv_gid_entry *e, uint32_t flags, size_t size) {
    return port == 1 ? gid_entry(port_of(c), index, e) : EINVAL;
}
ssize_t _ibv_query_gid_table(struct ibv_context *c, struct ibv_gid_entry *entries, size_t room, uint32_t flags, size_t size) {
    size_t n = 0;
    for (struct ibv_gid_entry e; !gid_entry(port_of(c), n, &e); entries[n++] = e) if (n == room) return -EINVAL;
    return n;
}
#endif
int ibv_query_pkey(struct ibv_context *c, uint8_t port, int index, __be16 *pkey) { return *pkey = 0xffff, 0; }
int ibv_query_qp_data_in_order(struct ibv_qp *qp, enum ibv_wr_opcode op, uint32_t flags) { return 0; }
