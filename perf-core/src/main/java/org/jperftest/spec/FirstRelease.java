package org.jperftest.spec;

import java.util.Set;

/** The flags of release 0.1.0, whose scripts may abbreviate them. */
public final class FirstRelease {
    private static final Set<String> NAMES =
            Set.of(
                    """
                    server loopback port bind fresh-server ib-dev ib-port gid-index remote-ib-dev
                    remote-ib-port remote-gid-index rdma_cm comm_rdma_cm connection size all iters
                    duration margin run_infinitely bidirectional reversed qp threads cpus atomic_type
                    validate pool-memory warmup perform_warm_up timeout recv-delay announce sge rate
                    rate_limit rate_units rate_limit_type tx-depth rx-depth cq-mod post_list
                    recv_post_list inline_size outs events use-srq use_old_post_send mtu sl tclass tos
                    qp-timeout pkey_index mr_per_qp use_hugepages disable_pcie_relaxed report_gbits
                    noPeak cpu_util output json out_json out_json_file report-histogram report-unsorted
                    hlog percentiles report-counters limit_bw limit_msgrate CPU-freq
                    """
                            .split("\\s+"));

    private FirstRelease() {}

    public static boolean has(Flag<?> flag) {
        return NAMES.contains(flag.name());
    }
}
