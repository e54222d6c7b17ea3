package org.jperftest.verbs;

/**
 * What a peer must know of one queue pair and of the memory behind it. perftest calls it
 * pingpong_dest.
 *
 * @param reads how many reads and atomics the owner lets its peer have outstanding
 * @param gid zero if the owner addresses by LID
 */
public record QueuePairAddress(
        int lid, int reads, int queuePair, int psn, int remoteKey, long address, Gid gid) {
    /** Before there is anything to say. */
    public static final QueuePairAddress EMPTY = new QueuePairAddress(0, 0, 0, 0, 0, 0, Gid.ZERO);

    /** Whether each number fits its field in a packet. */
    public boolean isValid() {
        return (lid | reads) >>> 16 == 0 && (queuePair | psn) >>> 24 == 0;
    }

    /** The same with no more outstanding reads than this, and at least one. */
    public QueuePairAddress withinReads(int most) {
        return new QueuePairAddress(
                lid, Math.clamp(most, 1, reads), queuePair, psn, remoteKey, address, gid);
    }
}
