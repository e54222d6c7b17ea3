package org.jperftest.verbs;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a queue pair is made with. Start from {@link #of}.
 *
 * @param pieces the most scatter/gather entries in one request
 * @param inlineBytes a wish: a device that has less grants less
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

    public QueuePairSpec(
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
            @Nullable SharedReceiveQueue sharedReceives) {
        this(
                transport,
                sendCompletions,
                receiveCompletions,
                sendDepth,
                receiveDepth,
                port,
                partitionIndex,
                pieces,
                inlineBytes,
                remoteAccess,
                queueKey,
                sharedReceives,
                ThreadDomain.NONE);
    }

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
                null);
    }

    public QueuePairSpec onPort(int port, int partitionIndex) {
        return new QueuePairSpec(
                transport,
                sendCompletions,
                receiveCompletions,
                sendDepth,
                receiveDepth,
                port,
                partitionIndex,
                pieces,
                inlineBytes,
                remoteAccess,
                queueKey,
                sharedReceives,
                threadDomain);
    }

    public QueuePairSpec withPieces(int pieces) {
        return new QueuePairSpec(
                transport,
                sendCompletions,
                receiveCompletions,
                sendDepth,
                receiveDepth,
                port,
                partitionIndex,
                pieces,
                inlineBytes,
                remoteAccess,
                queueKey,
                sharedReceives,
                threadDomain);
    }

    public QueuePairSpec withInlineBytes(int inlineBytes) {
        return new QueuePairSpec(
                transport,
                sendCompletions,
                receiveCompletions,
                sendDepth,
                receiveDepth,
                port,
                partitionIndex,
                pieces,
                inlineBytes,
                remoteAccess,
                queueKey,
                sharedReceives,
                threadDomain);
    }

    public QueuePairSpec withRemoteAccess(Set<Access> remoteAccess) {
        return new QueuePairSpec(
                transport,
                sendCompletions,
                receiveCompletions,
                sendDepth,
                receiveDepth,
                port,
                partitionIndex,
                pieces,
                inlineBytes,
                remoteAccess,
                queueKey,
                sharedReceives,
                threadDomain);
    }

    public QueuePairSpec withQueueKey(int queueKey) {
        return new QueuePairSpec(
                transport,
                sendCompletions,
                receiveCompletions,
                sendDepth,
                receiveDepth,
                port,
                partitionIndex,
                pieces,
                inlineBytes,
                remoteAccess,
                queueKey,
                sharedReceives,
                threadDomain);
    }

    public QueuePairSpec withSharedReceives(@Nullable SharedReceiveQueue sharedReceives) {
        return new QueuePairSpec(
                transport,
                sendCompletions,
                receiveCompletions,
                sendDepth,
                receiveDepth,
                port,
                partitionIndex,
                pieces,
                inlineBytes,
                remoteAccess,
                queueKey,
                sharedReceives,
                threadDomain);
    }

    public QueuePairSpec inThreadDomain(ThreadDomain threadDomain) {
        return new QueuePairSpec(
                transport,
                sendCompletions,
                receiveCompletions,
                sendDepth,
                receiveDepth,
                port,
                partitionIndex,
                pieces,
                inlineBytes,
                remoteAccess,
                queueKey,
                sharedReceives,
                threadDomain);
    }
}
