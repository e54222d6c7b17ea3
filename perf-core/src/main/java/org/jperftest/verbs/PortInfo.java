package org.jperftest.verbs;

/**
 * The state of one port.
 *
 * @param gigabitsPerSecond the link's rate, or 0 if it has none
 * @param partitionKeys the length of the partition key table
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
        int partitionKeys) {

    /** The logical port state. Only an active port carries data. */
    public enum State {
        DOWN,
        INIT,
        ARMED,
        ACTIVE
    }

    /** Ethernet (RoCE, iWARP) addresses by GID; InfiniBand by LID, with a GID only if asked. */
    public enum LinkLayer {
        INFINIBAND,
        ETHERNET
    }
}
