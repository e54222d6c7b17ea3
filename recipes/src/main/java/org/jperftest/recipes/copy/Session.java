package org.jperftest.recipes.copy;

import java.nio.file.Path;
import java.util.Set;
import java.util.function.Function;
import org.jperftest.connect.Failure;
import org.jperftest.connect.Link;
import org.jperftest.connect.PortChoice;
import org.jperftest.connect.SideChannel;
import org.jperftest.recipes.Patience;
import org.jperftest.recipes.PinnedMemory;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/** What both ends of a copy have: the side channel, the device, and what must be closed. */
final class Session {
    private static final int TOPIC = 0;

    private final FileCopy settings;
    private final SideChannel channel;
    private final CloseStack owned;
    private final PortChoice choice;
    private final Device device;

    private Session(FileCopy settings, Link link, SideChannel channel, CloseStack owned) {
        this.settings = settings;
        this.channel = channel;
        this.owned = owned;
        choice = PortChoice.choose(settings.wishes, link.localAddress(), link.peerAddress());
        if (choice.fallback()) {
            settings.notices.accept(
                    "This host has no RDMA device, so the software device shm0 is used.");
        }
        device = owned.push(Devices.open(choice.device()));
    }

    /** Runs one end and closes the link. A failure of either end is thrown on both. */
    static Copied run(FileCopy settings, Link link, boolean sender, Function<Session, Copied> end) {
        try (link;
                var channel =
                        new SideChannel(link, sender, settings.timeout, settings.interrupted);
                var owned = new CloseStack()) {
            try {
                return end.apply(new Session(settings, link, channel, owned));
            } catch (RuntimeException e) {
                throw channel.abort(e);
            }
        }
    }

    <T extends Resource> T own(T resource) {
        return owned.push(resource);
    }

    /** The plan within this end's port, pool size and memlock limit. */
    Plan fit(Plan plan) {
        long poolBytes = PinnedMemory.allow(device, settings.poolBytes);
        if (settings.poolBytesChosen && poolBytes < settings.poolBytes) {
            settings.notices.accept(
                    "The memlock limit leaves room for a pool of %d bytes, not %d."
                            .formatted(poolBytes, settings.poolBytes));
        }
        return plan.within(device.port(choice.port()).maxMessageBytes(), poolBytes);
    }

    Pipe openPipe(Plan plan, Set<Access> exposed) {
        return new Pipe(device, choice, plan, exposed);
    }

    void tell(byte[] message) {
        channel.send(TOPIC, message);
    }

    byte[] hear() {
        return channel.receive(TOPIC, settings.timeout);
    }

    /** Waits for as long as the peer's heartbeat comes: a sync may take minutes. */
    byte[] hearEventually() {
        return channel.receive(TOPIC);
    }

    byte @Nullable [] heard() {
        return channel.poll(TOPIC);
    }

    Patience patience() {
        return new Patience(settings.timeout);
    }

    /** Throws if the peer has failed, or a user has interrupted either end. */
    void check() {
        channel.check();
        if (channel.stopRequested()) {
            throw Failure.broken(
                    "The copy was interrupted, and no file was stored.", "start it again.");
        }
    }

    void report(Plan plan, long chunksDone) {
        settings.progress.accept(
                new FileCopy.Progress(plan.bytesBefore(chunksDone), plan.fileBytes()));
    }

    Copied finished(Path file, Mode mode, Pipe pipe, long startNanos, int checksum) {
        Plan plan = pipe.plan();
        return new Copied(
                file,
                plan.fileBytes(),
                (System.nanoTime() - startNanos) / 1e9,
                checksum,
                mode,
                plan.chunkBytes(),
                plan.slots(),
                choice.device(),
                pipe.isSoftware());
    }

    static Failure stalled(Plan plan, long chunksDone, Patience patience) {
        return Failure.broken(
                "Nothing has moved for %s, after %d of %d bytes."
                        .formatted(
                                patience.limit(), plan.bytesBefore(chunksDone), plan.fileBytes()),
                "check the link with `jperftest write-bw`; if a disk is that slow, raise --timeout"
                        + " on both ends.");
    }
}
