package org.jperftest.cluster.control;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jperftest.channel.Link;
import org.jperftest.host.PortChoice;
import org.jspecify.annotations.Nullable;

/** One rank as rank 0 knows it. Only rank 0's main thread uses it. */
final class Rank {
    final int rank;
    String name;

    /** Whether its name is its host's, and not just its number. */
    boolean named;

    @Nullable ControlChannel channel;

    /** Absent if it is on rank 0's host. */
    @Nullable String address;

    @Nullable String absence;

    List<String> switches = List.of();

    /** Whether it went while rank 0 was frozen. */
    boolean leftUnwatched;

    /** When it said that it had been told to end, by the coordinator's clock. */
    @Nullable Long signalledAt;

    Rank(int rank) {
        this.rank = rank;
        name = "rank" + rank;
    }

    boolean present() {
        return channel != null && absence == null;
    }

    boolean isWithRankZero() {
        Link link = requireNonNull(channel).link();
        return PortChoice.sameHost(link.localAddress(), link.peerAddress());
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
