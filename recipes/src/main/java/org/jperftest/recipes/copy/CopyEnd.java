package org.jperftest.recipes.copy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.function.Function;
import org.jperftest.channel.Link;
import org.jperftest.channel.SideChannel;
import org.jperftest.host.PortChoice;
import org.jperftest.recipes.IdleWait;
import org.jperftest.recipes.PinnedMemory;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem.Kind;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.Remedies;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/** What both ends of a copy have: the side channel, the device, and what must be closed. */
final class CopyEnd {
    private static final int TOPIC = 0;

    // What a slow disk is allowed for the last sync.
    private static final Duration SHORTEST_SYNC = Duration.ofSeconds(90);
    private static final long SYNC_BYTES_PER_SECOND = 1_000_000;

    private final FileCopy settings;
    private final SideChannel channel;
    private final CloseStack owned;
    private final PortChoice choice;
    private final Device device;

    private CopyEnd(FileCopy settings, Link link, SideChannel channel, CloseStack owned) {
        this.settings = settings;
        this.channel = channel;
        this.owned = owned;
        choice = PortChoice.choose(settings.wishes, link.localAddress(), link.peerAddress());
        if (choice.fallback()) {
            settings.notices.accept(Remedies.HERE.sharedMemoryNotice());
        }
        device = owned.push(Devices.open(choice.device()));
    }

    /** Runs one end and closes the link. A failure of either end is thrown on both. */
    static Copied run(
            FileCopy settings, Link link, boolean sender, Function<CopyEnd, Copied> work) {
        try (link;
                var channel =
                        new SideChannel(link, sender, settings.timeout, settings.interrupted);
                var owned = new CloseStack()) {
            try {
                return work.apply(new CopyEnd(settings, link, channel, owned));
            } catch (RuntimeException e) {
                throw channel.abort(e);
            }
        }
    }

    <T extends Resource> T own(T resource) {
        return owned.push(resource);
    }

    /** The layout within this end's port, pool size and memlock limit. */
    ChunkLayout fit(ChunkLayout layout) {
        long poolBytes = PinnedMemory.allow(device, settings.poolBytes);
        if (settings.poolBytesChosen && poolBytes < settings.poolBytes) {
            settings.notices.accept(
                    "The memlock limit leaves room for a pool of %d bytes, not %d."
                            .formatted(poolBytes, settings.poolBytes));
        }
        return layout.within(device.port(choice.port()).maxMessageBytes(), poolBytes);
    }

    ChunkQueuePair createQueuePair(ChunkLayout layout, Set<Access> exposed) {
        return new ChunkQueuePair(device, choice, layout, exposed);
    }

    void send(byte[] message) {
        channel.send(TOPIC, message);
    }

    byte[] receive() {
        return channel.receive(TOPIC, settings.timeout);
    }

    /** The same while the receiver syncs the file, which may take minutes. */
    byte[] receiveAfterSync(long fileBytes) {
        return channel.receive(
                TOPIC,
                settings.timeout
                        .plus(SHORTEST_SYNC)
                        .plusSeconds(fileBytes / SYNC_BYTES_PER_SECOND));
    }

    byte @Nullable [] poll() {
        return channel.poll(TOPIC);
    }

    IdleWait idleWait() {
        return new IdleWait(settings.timeout);
    }

    /** Throws if the peer has failed, or a user has interrupted either end. */
    void check() {
        channel.check();
        if (channel.stopRequested()) {
            throw Failure.of(
                    Kind.INTERRUPTED,
                    "The copy was interrupted, and no file was stored.",
                    "start it again.");
        }
    }

    void report(ChunkLayout layout, long chunksDone) {
        settings.progress.accept(
                new FileCopy.Progress(layout.bytesBefore(chunksDone), layout.fileBytes()));
    }

    Copied finished(Path file, Mode mode, ChunkQueuePair queuePair, long startNanos, int checksum) {
        ChunkLayout layout = queuePair.layout();
        return new Copied(
                file,
                layout.fileBytes(),
                (System.nanoTime() - startNanos) / 1e9,
                checksum,
                mode,
                layout.chunkBytes(),
                layout.slots(),
                choice.device(),
                queuePair.isSoftware());
    }

    static Failure stalled(ChunkLayout layout, long chunksDone, IdleWait idleWait) {
        return Failure.of(
                Kind.STALL,
                "Nothing has moved for %s, after %d of %d bytes."
                        .formatted(
                                idleWait.limit(),
                                layout.bytesBefore(chunksDone),
                                layout.fileBytes()),
                "check the link with `jperftest write-bw`; if a disk is that slow, raise --timeout"
                        + " on both ends.");
    }
}
