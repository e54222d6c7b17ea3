package org.jperftest.cluster.control;

import java.util.List;
import org.jperftest.cluster.result.NodeInventory;
import org.jspecify.annotations.Nullable;

/** One rank as rank 0 knows it. Only rank 0's main thread uses it. */
final class Rank {
    final int rank;
    String name;
    @Nullable ControlChannel channel;

    /** Absent if it is on rank 0's host. */
    @Nullable String address;

    @Nullable NodeInventory inventory;
    List<Integer> ports = List.of();
    @Nullable String absence;

    /** When it said that it had been told to end, by {@link System#nanoTime}. */
    @Nullable Long signalledAt;

    Rank(int rank, String name) {
        this.rank = rank;
        this.name = name;
    }

    boolean present() {
        return channel != null && absence == null;
    }

    void send(Message message) {
        if (channel != null) {
            channel.send(message);
        }
    }

    /** Keeps the first reason. */
    void lose(String reason) {
        if (absence == null) {
            absence = reason;
        }
    }
}
