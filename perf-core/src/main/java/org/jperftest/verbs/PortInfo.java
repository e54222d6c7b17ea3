package org.jperftest.verbs;

/**
 * The state of one port.
 *
 * @param gigabitsPerSecond the link's rate, or 0 if it has none
 * @param partitionKeys the length of the partition key table
 * @param needsGid whether a route from it must have a GID: on Ethernet, on EFA, and on an
 *     InfiniBand port that requires a GRH, as a virtual function's does
 */
public record PortInfo(
        int number,
        State state,
        LinkLayer linkLayer,
        int lid,
        int activeMtu,
        int maxMtu,
        long maxMessageBytes,
        double gigabitsPerSecond,
        int partitionKeys,
        boolean needsGid) {

    /** The logical port state. Only an active port carries data. */
    public enum State {
        DOWN,
        INIT,
        ARMED,
        ACTIVE
    }

    /**
     * Ethernet (RoCE, iWARP) addresses by GID; InfiniBand by LID, with a GID if needed or asked.
     */
    public enum LinkLayer {
        INFINIBAND,
        ETHERNET,
        /** Neither, as on EFA, which addresses by GID. */
        UNSPECIFIED
    }
}
