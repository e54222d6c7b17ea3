package org.jperftest.verbs;

import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a queue pair is made with. Start from {@link #of}.
 *
 * @param pieces the most scatter/gather entries in one request
 * @param inlineBytes the inline size to ask for; {@link QueuePair#inlineBytes} is what was granted
 * @param remoteAccess what the peer may do through it
 * @param queueKey the Q_Key, on UD
 */
public record QueuePairSpec(
        Transport transport,
        CompletionQueue sendCompletions,
        CompletionQueue receiveCompletions,
        int sendDepth,
        int receiveDepth,
        int port,
        int partitionIndex,
        int pieces,
        int inlineBytes,
        Set<Access> remoteAccess,
        int queueKey,
        @Nullable SharedReceiveQueue sharedReceives,
        ThreadDomain threadDomain) {

    /** The Q_Key that perftest uses. */
    public static final int DEFAULT_QUEUE_KEY = 0x11111111;

    /** On port 1, with one piece per request, nothing inline and no remote access. */
    public static QueuePairSpec of(
            Transport transport,
            CompletionQueue sendCompletions,
            CompletionQueue receiveCompletions,
            int sendDepth,
            int receiveDepth) {
        return new QueuePairSpec(
                transport,
                sendCompletions,
                receiveCompletions,
                sendDepth,
                receiveDepth,
                1,
                0,
                1,
                0,
                Set.of(),
                DEFAULT_QUEUE_KEY,
                null,
                ThreadDomain.NONE);
    }

    public QueuePairSpec onPort(int port, int partitionIndex) {
        return with(
                copy -> {
                    copy.port = port;
                    copy.partitionIndex = partitionIndex;
                });
    }

    public QueuePairSpec withPieces(int pieces) {
        return with(copy -> copy.pieces = pieces);
    }

    public QueuePairSpec withInlineBytes(int inlineBytes) {
        return with(copy -> copy.inlineBytes = inlineBytes);
    }

    public QueuePairSpec withRemoteAccess(Set<Access> remoteAccess) {
        return with(copy -> copy.remoteAccess = remoteAccess);
    }

    public QueuePairSpec withQueueKey(int queueKey) {
        return with(copy -> copy.queueKey = queueKey);
    }

    public QueuePairSpec withSharedReceives(@Nullable SharedReceiveQueue sharedReceives) {
        return with(copy -> copy.sharedReceives = sharedReceives);
    }

    public QueuePairSpec inThreadDomain(ThreadDomain threadDomain) {
        return with(copy -> copy.threadDomain = threadDomain);
    }

    private QueuePairSpec with(Consumer<Copy> change) {
        var copy = new Copy();
        change.accept(copy);
        return new QueuePairSpec(
                transport,
                sendCompletions,
                receiveCompletions,
                sendDepth,
                receiveDepth,
                copy.port,
                copy.partitionIndex,
                copy.pieces,
                copy.inlineBytes,
                copy.remoteAccess,
                copy.queueKey,
                copy.sharedReceives,
                copy.threadDomain);
    }

    /** The components that have a default, while one of them is changed. */
    private final class Copy {
        int port = port();
        int partitionIndex = partitionIndex();
        int pieces = pieces();
        int inlineBytes = inlineBytes();
        Set<Access> remoteAccess = remoteAccess();
        int queueKey = queueKey();
        @Nullable SharedReceiveQueue sharedReceives = sharedReceives();
        ThreadDomain threadDomain = threadDomain();
    }
}
