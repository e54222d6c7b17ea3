package org.jperftest.verbs;

import org.jspecify.annotations.Nullable;

/**
 * The way from a local port to a peer's.
 *
 * @param gid the peer's GID, or null to address by LID alone
 * @param gidIndex the local GID table entry to send from; unused without a GID
 * @param staticRate an {@code ibv_rate} code that caps the sender, or 0
 * @param flowLabel the GRH's 20 bits, from which RoCE v2 derives the UDP source port; 0 leaves that
 *     to the driver. Unused without a GID
 * @param hopLimit becomes the IP time to live on RoCE v2, where 1 would not pass a router
 */
public record Route(
        int port,
        int lid,
        @Nullable Gid gid,
        int gidIndex,
        int serviceLevel,
        int trafficClass,
        int staticRate,
        int flowLabel,
        int hopLimit) {
    public static final int MAX_FLOW_LABEL = 0xfffff;
    private static final int MAX_HOP_LIMIT = 255;

    /** With no service level, traffic class, rate limit or flow label. */
    public static Route to(int port, int lid, @Nullable Gid gid, int gidIndex) {
        return new Route(port, lid, gid, gidIndex, 0, 0, 0, 0, MAX_HOP_LIMIT);
    }
}
