package org.jperftest.recipes.mcast;

/**
 * What one group has seen.
 *
 * @param received messages from others, without duplicates and corrupt ones
 * @param bytes the payload sent and received
 * @param seconds from the first message to the last
 * @param lost gaps in the senders' sequences
 * @param unsequenced received messages whose loss cannot be seen, such as mckey's
 * @param bytesCompared the received payload that was compared: that of test messages
 */
public record GroupCounts(
        String group,
        long sent,
        long received,
        long bytes,
        double seconds,
        int senders,
        long lost,
        long duplicated,
        long reordered,
        long corrupt,
        long unsequenced,
        long bytesCompared) {
    /**
     * Counts as lost also what is short of the expected number, since a lost tail leaves no gap.
     */
    GroupCounts expecting(long count) {
        return new GroupCounts(
                group,
                sent,
                received,
                bytes,
                seconds,
                senders,
                Math.max(lost, count - received - corrupt),
                duplicated,
                reordered,
                corrupt,
                unsequenced,
                bytesCompared);
    }

    long messages() {
        return sent + received;
    }

    double messagesPerSecond() {
        return seconds > 0 ? (messages() - 1) / seconds : 0;
    }
}
