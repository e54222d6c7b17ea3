package org.jperftest.cluster.control;

import java.time.Duration;
import org.jperftest.channel.Link;
import org.jperftest.channel.SideChannel;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;
import org.jperftest.verbs.Resource;

/** Messages between rank 0 and one rank. The side channel's heartbeat shows a frozen peer. */
final class ControlChannel implements Resource {
    private static final int TOPIC = 1;

    private final Link link;
    private final Duration timeout;
    private final SideChannel channel;

    ControlChannel(Link link, boolean client, Duration timeout) {
        this.link = link;
        this.timeout = timeout;
        // An interrupt has messages of its own here, so the side channel need not know of it.
        channel = new SideChannel(link, client, timeout, () -> false);
    }

    Link link() {
        return link;
    }

    /** A peer that has gone shows at the next {@link #receive}. */
    void send(Message message) {
        channel.send(TOPIC, MessageCodec.encode(message));
    }

    /** Waits for as long as the peer's heartbeat comes, and otherwise throws. */
    Message receive() {
        return MessageCodec.decode(channel.receive(TOPIC));
    }

    /** The same for at most {@code limit}, heartbeat or not. */
    Message receive(Duration limit) {
        return MessageCodec.decode(channel.receive(TOPIC, limit));
    }

    /** Why {@link #receive} threw, as the end of a sentence that begins with the peer. */
    String describeLoss(Failure failure) {
        if (failure.problem().end() != null) {
            return "refused the connection (" + failure.problem().cause() + ")";
        }
        if (failure.problem().kind() == Problem.Kind.PROTOCOL) {
            return "sent something that is no part of the cluster protocol";
        }
        if (channel.peerIsAlive()) {
            return "sent nothing but heartbeats";
        }
        return channel.silence().compareTo(timeout) >= 0
                ? "fell silent for " + seconds(timeout) + ", as if frozen or cut off"
                : "closed its connection, as if killed";
    }

    static String seconds(Duration time) {
        return Math.round(time.toMillis() / 100.0) / 10.0 + " s";
    }

    @Override
    public void close() {
        try (link) {
            channel.close();
        }
    }
}
