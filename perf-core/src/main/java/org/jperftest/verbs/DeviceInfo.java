package org.jperftest.verbs;

/**
 * A device's identity and limits.
 *
 * @param software whether a processor does the adapter's work: shm0, rxe, siw or simnic0
 * @param maxQueueDepth {@code max_qp_wr}
 * @param maxPieces {@code max_sge}
 * @param maxReadPieces {@code max_sge_rd}
 * @param maxIncomingReads {@code max_qp_rd_atom}
 * @param maxOutgoingReads {@code max_qp_init_rd_atom}
 * @param maxGroupMembers {@code max_mcast_qp_attach}
 */
public record DeviceInfo(
        String name,
        boolean software,
        boolean iwarp,
        String firmware,
        long guid,
        int vendorId,
        int partId,
        int ports,
        int maxQueuePairs,
        int maxQueueDepth,
        int maxCompletions,
        int maxPieces,
        int maxReadPieces,
        int maxIncomingReads,
        int maxOutgoingReads,
        long maxRegionBytes,
        boolean atomics,
        int maxGroups,
        int maxGroupMembers) {
    private static final int AMAZON = 0x1d0f;

    /** Whether it is Amazon's Elastic Fabric Adapter, which refuses an unsignalled send. */
    public boolean efa() {
        return vendorId == AMAZON;
    }
}
