package org.jperftest.measure;

import static java.util.Objects.requireNonNull;
import static org.jperftest.plan.Flags.EVENTS;
import static org.jperftest.plan.Flags.HUGE_PAGES;
import static org.jperftest.plan.Flags.INLINE;
import static org.jperftest.plan.Flags.PARTITION;
import static org.jperftest.plan.Flags.REGION_PER_QP;
import static org.jperftest.plan.Flags.SHARED_RECEIVES;
import static org.jperftest.plan.Flags.STRICT_ORDERING;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jperftest.measure.Rail.Area;
import org.jperftest.plan.Geometry;
import org.jperftest.plan.Plan;
import org.jperftest.plan.TestKind;
import org.jperftest.plan.TestKind.Operation;
import org.jperftest.pool.Slots;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.CompletionChannel;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Requests;
import org.jperftest.verbs.SharedReceiveQueue;
import org.jspecify.annotations.Nullable;

/**
 * What one thread owns: its completion queues, queue pairs and pools. They close with the device.
 */
public final class Lane {
    private static final int LARGEST_POLL = 16384;

    final Geometry geometry;
    final Plan plan;
    final Device device;
    final @Nullable CompletionChannel events;
    final CompletionQueue sendCompletions;
    final CompletionQueue receiveCompletions;
    final List<Rail> rails = new ArrayList<>();

    /** One list per queue pair, or one for the shared queue. */
    final List<Requests> receiveRequests = new ArrayList<>();

    private final int railCount;
    private final int port;
    private final @Nullable SharedReceiveQueue sharedReceives;
    private @Nullable Signals signals;

    Lane(Device device, int port, Geometry geometry, int railCount) {
        this.geometry = geometry;
        this.plan = geometry.plan();
        this.device = device;
        this.port = port;
        this.railCount = railCount;
        events = plan.get(EVENTS) ? device.createCompletionChannel() : null;
        boolean shared = plan.get(SHARED_RECEIVES) && plan.isTarget();
        sendCompletions = completionQueue(railCount * geometry.sendQueueDepth());
        receiveCompletions =
                completionQueue((shared ? 1 : railCount) * geometry.receiveQueueDepth());
        sharedReceives =
                shared ? device.createSharedReceiveQueue(geometry.receiveQueueDepth()) : null;
        if (sharedReceives != null) {
            receiveRequests.add(sharedReceives.newReceiveRequests(geometry.receiveQueueDepth()));
        }
    }

    /** A bandwidth test takes all that is there in one poll, so that it sees a queue run dry. */
    private CompletionQueue completionQueue(int entries) {
        return device.createCompletionQueue(
                entries, plan.kind().isLatency() ? 1 : Math.min(entries, LARGEST_POLL), events);
    }

    Rail addRail(int number, long salt, Function<QueuePairSpec, QueuePair> maker) {
        Rail first = rails.isEmpty() ? null : rails.getFirst();
        Area local =
                area(
                        first == null ? null : first.local,
                        geometry.localBytes(),
                        railCount,
                        localAccess());
        Area exposed =
                first != null && sharedReceives != null
                        ? first.exposed
                        : area(
                                first == null ? null : first.exposed,
                                geometry.exposedBytes(),
                                sharedReceives != null ? 1 : railCount,
                                exposedAccess());
        QueuePair queuePair =
                maker.apply(
                        QueuePairSpec.of(
                                        plan.transport(),
                                        sendCompletions,
                                        receiveCompletions,
                                        geometry.sendQueueDepth(),
                                        geometry.receiveQueueDepth())
                                .onPort(port, plan.get(PARTITION))
                                .withPieces(geometry.scatter().piecesPerRequest())
                                .withInlineBytes(plan.get(INLINE))
                                .withRemoteAccess(remoteAccess())
                                .withSharedReceives(sharedReceives));
        if (sharedReceives == null) {
            receiveRequests.add(queuePair.newReceiveRequests(geometry.receiveQueueDepth()));
        }
        var rail = new Rail(number, rails.size(), queuePair, local, exposed, geometry, salt);
        rails.add(rail);
        return rail;
    }

    private Area area(@Nullable Area first, long bytes, int sharers, Set<Access> access) {
        if (bytes == 0) {
            return new Area(null, 0);
        }
        boolean separate = plan.get(REGION_PER_QP);
        if (first != null && !separate) {
            return new Area(first.region(), rails.size() * bytes);
        }
        long total = separate ? bytes : sharers * bytes;
        return new Area(
                plan.get(HUGE_PAGES)
                        ? device.allocateHugePages(total, access)
                        : device.allocate(total, access),
                0);
    }

    private Set<Access> remoteAccess() {
        return switch (plan.operation()) {
            case SEND -> Set.of();
            case WRITE -> Set.of(Access.REMOTE_WRITE);
            case READ -> Set.of(Access.REMOTE_READ);
            case ATOMIC -> Set.of(Access.REMOTE_ATOMIC);
        };
    }

    private Set<Access> localAccess() {
        // On iWARP the answer to a read arrives as a remote write.
        boolean written = plan.operation() == Operation.READ && device.info().iwarp();
        return access(written ? Set.of(Access.REMOTE_WRITE) : Set.of());
    }

    private Set<Access> exposedAccess() {
        return access(remoteAccess());
    }

    private Set<Access> access(Set<Access> remote) {
        Set<Access> access = EnumSet.of(Access.LOCAL_WRITE);
        access.addAll(remote);
        if (!plan.get(STRICT_ORDERING) && plan.kind() != TestKind.WRITE_LAT) {
            access.add(Access.RELAXED_ORDERING);
        }
        return access;
    }

    /** A pool cut for one message size. */
    Slots cut(Area area, int messageBytes, int count) {
        return new Slots(
                requireNonNull(area.region()),
                area.offset() + geometry.header(),
                geometry.stride(messageBytes),
                messageBytes,
                count,
                geometry.indexMask(messageBytes));
    }

    /** The receives for announcements and credits, which are posted once for all sizes. */
    Signals signals() {
        if (signals == null) {
            signals = new Signals(this);
        }
        return signals;
    }

    /** Takes the completions of empty messages, where no loop polls the send queue. */
    void reapControls() {
        for (int i = 0, count = sendCompletions.poll(); i < count; i++) {
            sendCompletions.requireSuccess(i);
            rails.get(Rail.indexOf(sendCompletions.id(i))).controlsInFlight--;
        }
    }
}
