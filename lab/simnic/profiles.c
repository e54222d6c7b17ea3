// The adapters that SIMNIC_PROFILE names. Kernel paths are under drivers/infiniband in Linux 6.12. A number
// with no file beside it comes from an adapter's firmware, and is only a plausible one here.
#include "simnic.h"

enum { RC = 1 << IBV_QPT_RC, UC = 1 << IBV_QPT_UC, UD = 1 << IBV_QPT_UD, X4 = 2, EDR = 32, HDR = 64, NDR = 128 };
enum { PINNED = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC };
#define RATE(gbps) (1 << IBV_RATE_##gbps##_GBPS)

// check_create works out how deep a send queue and how long inline data can really be.
#define CONNECTX .vendor = 0x02c9, .mlx5 = 1, .transports = RC | UC | UD, .access = PINNED | IBV_ACCESS_ON_DEMAND, .atomics = IBV_ATOMIC_HCA, \
    .max_send_wr = 32768, .max_recv_wr = 32768, .max_sge = 30, .max_inline = 1024, .max_cqe = (1 << 22) - 1, .max_reads = 16, .max_msg = 1 << 30, .width = X4, \
    .static_rates = RATE(2_5) | RATE(5) | RATE(10) | RATE(20) | RATE(25) | RATE(40) | RATE(50) | RATE(100)
#define INFINIBAND .link_layer = IBV_LINK_LAYER_INFINIBAND, .gid_table = 8
// core/verbs.c, rdma_check_ah_attr: RoCE always needs a GRH.
#define ROCE .link_layer = IBV_LINK_LAYER_ETHERNET, .grh_required = 1, .gid_table = 255

static const struct profile lenient = { .firmware = "1.0", .link_layer = IBV_LINK_LAYER_INFINIBAND, .gid_table = 1, .width = X4, .speed = NDR,
    .transports = RC | UC | UD, .access = ~IBV_ACCESS_ON_DEMAND, .atomics = IBV_ATOMIC_HCA, .max_send_wr = 16384, .max_recv_wr = 16384, .max_sge = 4,
    .max_inline = 256, .max_cqe = 1 << 22, .max_reads = 16, .max_msg = 1 << 30 };

static const struct profile profiles[] = {
    { "connectx-ib", "28.39.1002", "400 Gb/sec (4X NDR)", "32.0", CONNECTX, INFINIBAND, .part = 4129, .speed = NDR },
    // core/uverbs_std_types_device.c caps active_speed at NDR, and core/sysfs.c does not.
    { "connectx-xdr", "40.44.1036", "800 Gb/sec (4X XDR)", "64.0", CONNECTX, INFINIBAND, .part = 4131, .speed = NDR },
    // A virtual function. hw/mlx5/main.c passes on the firmware's grh_required.
    { "connectx-vf", "20.39.1002", "200 Gb/sec (4X HDR)", "16.0", CONNECTX, INFINIBAND, .part = 4124, .speed = HDR, .grh_required = 1 },
    { "connectx-roce", "22.39.1002", "100 Gb/sec (4X EDR)", "16.0", CONNECTX, ROCE, .megabits = 100000, .part = 4125, .speed = EDR },
    // No UC: hw/bnxt_re/ib_verbs.c, __from_ib_qp_type. 6 SGEs of 16 bytes inline, and 126 reads: hw/bnxt_re/qplib_sp.c and .h.
    // Its 200 Gb/s show as 100 on the port, as on older kernels, where ib_get_eth_speed in core/verbs.c knew no higher rate.
    // hw/bnxt_re/ib_verbs.c never looks at the static rate, and has atomics only where the PCIe slot does.
    { "broadcom", "230.0.156.0", "100 Gb/sec (4X EDR)", "16.0", ROCE, .megabits = 200000, .vendor = 0x14e4, .part = 0x1750, .width = X4, .speed = EDR, .transports = RC | UD,
      .access = PINNED, .max_send_wr = 32638, .max_recv_wr = 32638, .max_sge = 6, .max_inline = 96, .max_cqe = (1 << 20) - 1, .max_reads = 126, .max_msg = 1 << 30 },
    // Only UD (SRD is no plain verb), and only signalled sends: rdma-core's providers/efa/verbs.c. The port, the link layer, the access flags
    // and a max_qp_wr that hides the deeper receive queue: hw/efa/efa_verbs.c.
    { "efa", "0.0.0.0", "100 Gb/sec (4X EDR)", "16.0", .vendor = 0x1d0f, .part = 0xefa1, .efa = 1, .link_layer = IBV_LINK_LAYER_UNSPECIFIED, .gid_table = 1,
      .width = X4, .speed = EDR, .transports = UD, .access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ, .max_send_wr = 4096, .max_recv_wr = 32768,
      .max_sge = 2, .max_inline = 32, .max_cqe = 1 << 20, .max_msg = MTU },
};

const struct profile *profile = &lenient;

// Before main, because a JVM copies its environment once and must find SYSFS_PATH there.
__attribute__((constructor)) static void choose_profile(void) {
    const char *name = getenv("SIMNIC_PROFILE");
    for (size_t i = 0; name && i < sizeof profiles / sizeof *profiles; i++) if (!strcmp(name, profiles[i].name)) profile = &profiles[i];
    if (name && *name && !profile->name) refuse("SIMNIC_PROFILE", "connectx-ib|connectx-xdr|connectx-vf|connectx-roce|broadcom|efa");
    for (int i = 0; i < MAX_DEVICES; i++) devices[i].node_type = IBV_NODE_CA, sprintf(devices[i].name, "simnic%d", i);
    for (int i = 0; i < MAX_DEVICES && profile->efa; i++) devices[i].node_type = IBV_NODE_UNSPECIFIED, devices[i].transport_type = IBV_TRANSPORT_UNSPECIFIED;
    read_ports();
    if (profile->name || getenv("SIMNIC_SYSFS")) write_sysfs();
}
