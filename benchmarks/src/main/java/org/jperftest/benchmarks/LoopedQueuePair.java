package org.jperftest.benchmarks;

import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.Set;
import java.util.SplittableRandom;
import org.jperftest.host.PortChoice;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.Peering;
import org.jperftest.verbs.PortInfo;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Route;
import org.jperftest.verbs.Transport;

/** Two connected RC queue pairs on one device, and memory at the far one for writes to land in. */
final class LoopedQueuePair {
    private static final long PATIENCE_NANOS = 10_000_000_000L;
    private static final int POLLS_PER_CLOCK = 4096;
    private static final int MIN_RNR_TIMER = 1;

    final Device device;
    final CompletionQueue completions;
    final QueuePair queuePair;
    final MemoryRegion target;

    /** Closing the device, as {@code owner} does, closes all the rest. */
    LoopedQueuePair(String deviceName, int depth, int pieces, int targetBytes, CloseStack owner) {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        var wishes = new PortChoice.Wishes(deviceName, null, null, false);
        PortChoice choice = PortChoice.choose(wishes, loopback, loopback);
        device = owner.push(Devices.open(deviceName));
        var writable = Set.of(Access.LOCAL_WRITE, Access.REMOTE_WRITE);
        target = device.allocate(targetBytes, writable);
        completions = device.createCompletionQueue(depth + 1);
        var spec =
                QueuePairSpec.of(Transport.RC, completions, completions, depth, 1)
                        .onPort(choice.port(), 0);
        queuePair = device.createQueuePair(spec.withPieces(pieces));
        QueuePair far = device.createQueuePair(spec.withRemoteAccess(writable));
        queuePair.connect(peering(choice, far));
        far.connect(peering(choice, queuePair));
    }

    private Peering peering(PortChoice choice, QueuePair peer) {
        PortInfo port = device.port(choice.port());
        GidEntry gid = choice.gid();
        Route route =
                gid == null
                        ? Route.to(port.number(), port.lid(), null, 0)
                        : Route.to(port.number(), port.lid(), gid.gid(), gid.index());
        return new Peering(
                route,
                peer.number(),
                0,
                0,
                port.activeMtu(),
                1,
                1,
                MIN_RNR_TIMER,
                Settings.of(TestKind.SEND_BW).get(Flags.ACK_TIMEOUT),
                Peering.MAX_RETRY_COUNT);
    }

    /** Polls until something completes, and returns how many requests did. */
    int await() {
        long deadline = 0;
        for (long polls = 1; ; polls++) {
            int count = completions.poll();
            for (int entry = 0; entry < count; entry++) {
                completions.requireSuccess(entry);
            }
            if (count > 0) {
                return count;
            }
            if (polls == POLLS_PER_CLOCK) {
                deadline = System.nanoTime() + PATIENCE_NANOS;
            } else if (polls % POLLS_PER_CLOCK == 0 && System.nanoTime() - deadline > 0) {
                throw Failure.broken("Nothing completed for 10 s.", "see `jperftest devices`.");
            }
        }
    }

    /** Fills a source with bytes that the target does not hold yet. */
    static void fill(MemorySegment source) {
        byte[] noise = new byte[Math.toIntExact(source.byteSize())];
        new SplittableRandom(1).nextBytes(noise);
        source.copyFrom(MemorySegment.ofArray(noise));
    }

    /** Throws unless the target holds what was written. */
    void verify(MemorySegment source) {
        long at = source.mismatch(target.segment().asSlice(0, source.byteSize()));
        if (at >= 0) {
            throw Suite.damage("The written data differs from its source at byte " + at + ".");
        }
        OwnFigures.ranOnSoftware(device.info().software());
    }
}
