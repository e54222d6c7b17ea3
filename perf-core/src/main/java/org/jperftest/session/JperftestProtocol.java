package org.jperftest.session;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.jr.ob.JSON;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import org.jperftest.channel.Link;
import org.jperftest.channel.Longs;
import org.jperftest.channel.PageSize;
import org.jperftest.channel.SideChannel;
import org.jperftest.engine.Endpoint;
import org.jperftest.host.HostSurvey;
import org.jperftest.host.PortChoice;
import org.jperftest.result.Failure;
import org.jperftest.result.Host;
import org.jperftest.result.Tally;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Plan;
import org.jperftest.spec.Rules;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.QueuePairAddress;
import org.jspecify.annotations.Nullable;

/** The protocol between two jperftest ends. The package's comment lists its messages. */
final class JperftestProtocol implements Protocol {
    /** jackson-jr, because databind's start-up would add a third of a second to every run. */
    private static final JSON CODEC = JSON.std;

    private static final int ADDRESS_BYTES = 5 * Integer.BYTES + Long.BYTES + Gid.BYTES;
    private static final int PAYLOAD_PER_FRAME = 1 << 20;

    private final Link link;
    private final Session.Terms terms;
    private final SideChannel channel;
    private long salt = ThreadLocalRandom.current().nextLong();

    /** Whether each size starts with an unmeasured lap. */
    private boolean laps;

    private volatile @Nullable JperftestRuns runs;

    /**
     * A client's first message.
     *
     * @param settings the flags that it was given and that concern the server, as text
     * @param sharedMemory whether it was told to use shm0
     */
    record Hello(String tool, Map<String, String> settings, long salt, boolean sharedMemory) {
        Hello {
            requireNonNull(tool);
            settings = Map.copyOf(settings);
        }
    }

    /** Each end's account of itself, once it has a port. */
    record Introduction(Host host, boolean usesGid, boolean warmsUp, int mtu, int pageBytes) {
        Introduction {
            requireNonNull(host.adapter().name());
            Flags.MTU.syntax().require(mtu);
        }
    }

    JperftestProtocol(Link link, Session.Terms terms) {
        this.link = link;
        this.terms = terms;
        channel = new SideChannel(link, terms.client(), terms.timeout(), terms.stop());
    }

    @Override
    public Plan.PeerTraits traits() {
        return Plan.PeerTraits.JPERFTEST;
    }

    @Override
    public Settings agree(Function<@Nullable TestKind, Settings> own, Notices notices) {
        if (terms.client()) {
            Settings test = Rules.effective(own.apply(null), traits(), notices::add);
            boolean sharedMemory = test.get(Flags.DEVICE).equals(Devices.SHARED_MEMORY);
            channel.send(
                    0,
                    encode(
                            new Hello(
                                    test.kind().tool(),
                                    test.forServer().text(),
                                    salt,
                                    sharedMemory)));
            return test;
        }
        Hello hello = decode(channel.receive(0, terms.timeout()), Hello.class);
        salt = hello.salt();
        TestKind kind =
                TestKind.named(hello.tool())
                        .orElseThrow(
                                () ->
                                        Failure.garbled(
                                                "the name of a test that this release does not"
                                                        + " have"));
        Settings mine = own.apply(kind);
        if (mine.kind() != kind) {
            throw Failure.usage(
                    "The client runs "
                            + kind.tool()
                            + " and the server "
                            + mine.kind().tool()
                            + ".",
                    "run the same tool on both ends, or `jperftest serve` on the server.");
        }
        Settings merged = mine.following(Settings.parse(kind, hello.settings()));
        if (hello.sharedMemory() && !merged.has(Flags.DEVICE)) {
            merged = merged.with(Flags.DEVICE, Devices.SHARED_MEMORY);
        }
        Rules.check(merged);
        return Rules.effective(merged, traits(), notices::add);
    }

    @Override
    public long salt() {
        return salt;
    }

    @Override
    public Peer introduce(Settings test, Plan plan, LocalPath path, Host local, Notices notices) {
        boolean warms = !test.get(Flags.WARMUP).isZero();
        Introduction theirs =
                trade(
                        new Introduction(
                                local,
                                path.gid() != null,
                                warms,
                                path.mtu(),
                                PageSize.OF_THIS_HOST),
                        Introduction.class);
        laps = (warms && theirs.warmsUp()) || test.get(Flags.WARM_LAP);
        String here = local.adapter().name();
        String there = Failure.printable(theirs.host().adapter().name());
        if (here.equals(Devices.SHARED_MEMORY) != there.equals(Devices.SHARED_MEMORY)) {
            throw Failure.unsupported(
                    "One end is on "
                            + here
                            + " and the other on "
                            + there
                            + ", which cannot reach each other.",
                    "choose the same kind of device with -d on both ends.");
        }
        if (!test.get(Flags.RDMA_CM) && theirs.usesGid() != (path.gid() != null)) {
            throw Failure.unsupported(
                    "One end addresses by GID and the other by LID alone.",
                    "use ports of one link layer, and on InfiniBand give -x to both ends: a port"
                            + " that requires a GRH always uses a GID.");
        }
        if (!test.get(Flags.RDMA_CM)
                && HostSurvey.usesRoceV1(local) != HostSurvey.usesRoceV1(theirs.host())) {
            throw PortChoice.unlikeRoceVersions();
        }
        return new Peer(
                theirs.host().at(link.peerAddress()),
                theirs.mtu(),
                PageSize.sharedWith(theirs.pageBytes()));
    }

    @Override
    public Tally tradeWarmupDamage(Tally mine) {
        return trade(mine, Tally.class);
    }

    @Override
    public Addresses connect(Endpoint endpoint, LocalPath path, @Nullable CmConnector cm) {
        if (cm != null) {
            cm.connect(
                    endpoint,
                    terms.standing(),
                    port ->
                            (int)
                                    Longs.decode(channel.exchange(Longs.encode(port)), 1, 0, 65535)[
                                            0]);
        }
        List<QueuePairAddress> local = path.addQueuePairs(endpoint);
        var mine = ByteBuffer.allocate(local.size() * ADDRESS_BYTES);
        for (QueuePairAddress one : local) {
            mine.putInt(one.lid())
                    .putInt(one.reads())
                    .putInt(one.queuePair())
                    .putInt(one.psn())
                    .putInt(one.remoteKey());
            mine.putLong(one.address()).put(one.gid().bytes());
        }
        List<QueuePairAddress> remote =
                decodeAddresses(channel.exchange(mine.array()), local.size());
        path.connect(endpoint, remote);
        // Each end's queue pairs are ready to receive by the time that this is done.
        endpoint.expectPayload(tradePayload(endpoint.payload()));
        return new Addresses(local, remote);
    }

    static List<QueuePairAddress> decodeAddresses(byte[] message, int count) {
        var addresses = new ArrayList<QueuePairAddress>();
        for (var in = ByteBuffer.wrap(message); in.remaining() >= ADDRESS_BYTES; ) {
            addresses.add(
                    new QueuePairAddress(
                            in.getInt(),
                            in.getInt(),
                            in.getInt(),
                            in.getInt(),
                            in.getInt(),
                            in.getLong(),
                            nextGid(in)));
        }
        if (message.length != count * ADDRESS_BYTES
                || !addresses.stream().allMatch(QueuePairAddress::isValid)) {
            throw Failure.garbled(
                    "something other than the addresses of " + count + " queue pairs");
        }
        return addresses;
    }

    private static Gid nextGid(ByteBuffer in) {
        byte[] gid = new byte[Gid.BYTES];
        in.get(gid);
        return Gid.of(gid);
    }

    /** Tells the peer what this end's messages are filled with, and learns the same. */
    private byte[] tradePayload(byte[] mine) {
        long length =
                Longs.decode(
                        channel.exchange(Longs.encode(mine.length)),
                        1,
                        0,
                        Endpoint.MOST_PAYLOAD_BYTES)[0];
        var theirs = new ByteArrayOutputStream();
        for (int at = 0;
                at < Math.max(length, mine.length) && theirs.size() <= length;
                at += PAYLOAD_PER_FRAME) {
            theirs.writeBytes(
                    channel.exchange(
                            Arrays.copyOfRange(
                                    mine,
                                    Math.min(at, mine.length),
                                    Math.min(at + PAYLOAD_PER_FRAME, mine.length))));
        }
        if (theirs.size() != length) {
            throw Failure.garbled("a payload of another length than it announced");
        }
        return theirs.toByteArray();
    }

    @Override
    public Runs runs(Runs.Context context) {
        var started = new JperftestRuns(context, this, channel, laps);
        runs = started;
        return started;
    }

    @Override
    public Tally peerCounts(boolean fresh) {
        if (fresh) {
            channel.refreshPeerCounts();
        }
        return Heartbeat.decode(channel.peerCounts()).counts();
    }

    @Override
    public Totals tradeTotals(Totals mine) {
        return trade(mine, Totals.class);
    }

    @Override
    public Closing tradeClosing(Closing mine) {
        return trade(mine, Closing.class);
    }

    @Override
    public Failure abort(Throwable thrown) {
        Failure reason = channel.abort(thrown);
        if (runs != null) {
            runs.countBrokenRun();
        }
        return reason;
    }

    @Override
    public void check() {
        channel.check();
    }

    @Override
    public boolean stopRequested() {
        return channel.stopRequested();
    }

    void barrier() {
        channel.exchange(new byte[0]);
    }

    <T> T trade(T mine, Class<T> type) {
        return decode(channel.exchange(encode(mine)), type);
    }

    static byte[] encode(Object message) {
        try {
            return CODEC.asBytes(message);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static <T> T decode(byte[] message, Class<T> type) {
        try {
            T decoded = CODEC.beanFrom(type, message);
            if (decoded != null) {
                return decoded;
            }
        } catch (IOException | IllegalArgumentException e) {
            // Refused below, like a null.
        }
        throw Failure.garbled("something other than its next message");
    }

    @Override
    public void close() {
        channel.close();
    }
}
