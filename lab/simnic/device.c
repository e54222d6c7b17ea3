// The devices, and what they say of themselves.
#include "simnic.h"

#define DEVICE(n) { .node_type = IBV_NODE_CA, .transport_type = IBV_TRANSPORT_IB, .name = "simnic" #n }
struct ibv_device devices[MAX_DEVICES] = { DEVICE(0), DEVICE(1), DEVICE(2), DEVICE(3) };

static int req_notify_cq(struct ibv_cq *cq, int solicited_only) { return EOPNOTSUPP; }

struct ibv_device **ibv_get_device_list(int *count) {
    struct ibv_device **list = calloc(MAX_DEVICES + 1, sizeof *list);
    for (int i = 0; i < device_count(); i++) list[i] = &devices[i];
    if (count) *count = device_count();
    return list;
}
void ibv_free_device_list(struct ibv_device **list) { free(list); }
__be64 ibv_get_device_guid(struct ibv_device *d) { return htobe64(0x0200000000000001 + (d - devices)); }
int ibv_get_device_index(struct ibv_device *d) { return d - devices; }
int ibv_fork_init(void) { return 0; }

struct ibv_context *ibv_open_device(struct ibv_device *d) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    int quiet[2];
    if (pipe2(quiet, O_CLOEXEC)) return NULL;
    struct ibv_context *c = calloc(1, sizeof *c);
    c->device = d, c->async_fd = quiet[0], c->cmd_fd = quiet[1], c->num_comp_vectors = 1;
    c->ops.post_send = post_send, c->ops.post_recv = post_recv, c->ops.poll_cq = poll_cq, c->ops.req_notify_cq = req_notify_cq;
    return c;
}
int ibv_close_device(struct ibv_context *c) { close(c->async_fd); close(c->cmd_fd); free(c); return 0; }
int ibv_get_async_event(struct ibv_context *c, struct ibv_async_event *e) { char none; return read(c->async_fd, &none, 1), -1; }

int ibv_query_device(struct ibv_context *c, struct ibv_device_attr *a) {
    *a = (struct ibv_device_attr){ .fw_ver = "1.0", .node_guid = ibv_get_device_guid(c->device), .max_mr_size = 1ull << 40, .page_size_cap = 4096,
        .max_qp = MAX_QP, .max_qp_wr = MAX_WR, .max_sge = model.max_sge, .max_sge_rd = model.max_sge, .max_cq = 4096, .max_cqe = 1 << 22,
        .max_mr = MAX_MR, .max_pd = 1024, .max_qp_rd_atom = 16, .max_qp_init_rd_atom = 16, .atomic_cap = IBV_ATOMIC_HCA, .max_ah = 1024,
        .max_pkeys = 1, .phys_port_cnt = 1 };
    return 0;
}

int ibv_query_port(struct ibv_context *c, uint8_t port, struct _compat_ibv_port_attr *out) {
    struct ibv_port_attr a = { .state = IBV_PORT_ACTIVE, .max_mtu = IBV_MTU_4096, .active_mtu = IBV_MTU_4096, .gid_tbl_len = 1,
        .max_msg_sz = model.max_msg, .pkey_tbl_len = 1, .lid = own_lid(), .active_width = 2, .active_speed = 128, .phys_state = 5,
        .link_layer = IBV_LINK_LAYER_INFINIBAND };
    if (port != 1) return EINVAL;
    memcpy(out, &a, offsetof(struct ibv_port_attr, port_cap_flags2));
    return 0;
}

int ibv_query_gid(struct ibv_context *c, uint8_t port, int index, union ibv_gid *gid) {
    if (port != 1 || index) return errno = EINVAL, -1;
    gid->global.subnet_prefix = htobe64(0xfe80ull << 48), gid->global.interface_id = htobe64(own_lid());
    return 0;
}
int _ibv_query_gid_ex(struct ibv_context *c, uint32_t port, uint32_t index, struct ibv_gid_entry *e, uint32_t flags, size_t size) {
    *e = (struct ibv_gid_entry){ .gid_index = index, .port_num = port, .gid_type = IBV_GID_TYPE_IB };
    return ibv_query_gid(c, port, index, &e->gid) ? EINVAL : 0;
}
ssize_t _ibv_query_gid_table(struct ibv_context *c, struct ibv_gid_entry *e, size_t room, uint32_t flags, size_t size) {
    return room && !_ibv_query_gid_ex(c, 1, 0, e, 0, size) ? 1 : -EINVAL;
}
int ibv_query_pkey(struct ibv_context *c, uint8_t port, int index, __be16 *pkey) { return *pkey = 0xffff, 0; }
int ibv_query_qp_data_in_order(struct ibv_qp *qp, enum ibv_wr_opcode op, uint32_t flags) { return 0; }
