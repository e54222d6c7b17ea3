package org.jperftest.rping;

import java.net.InetSocketAddress;
import org.jperftest.host.CounterWatch;
import org.jperftest.host.HostSurvey;
import org.jperftest.host.PortChoice;
import org.jperftest.result.Failure;
import org.jperftest.result.Host;
import org.jperftest.result.JvmActivity;
import org.jperftest.result.Latency;
import org.jperftest.result.Measurement;
import org.jperftest.result.Validation;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.GidEntry;
import org.jspecify.annotations.Nullable;

/** What one end saw of one connection. One thread fills it in. */
final class PingCounts {
    final InetSocketAddress peer;
    int size;
    String device = "none";
    boolean software;
    boolean loopback;
    boolean interrupted;

    /** On a server: whether the peer's first message was rping's, and the server had room. */
    boolean admitted;

    @Nullable Host host;
    @Nullable Latency roundTrips;
    @Nullable JvmActivity jvm;

    private final String level;
    private @Nullable CounterWatch counters;
    private volatile long pings;
    private long corrupt;
    private @Nullable String firstBad;
    private @Nullable Failure failure;
    private long startNanos;
    private long nanos;

    PingCounts(InetSocketAddress peer, PingSettings settings) {
        this.peer = peer;
        size = settings.size();
        level = settings.validation().toString();
    }

    /** Notes the link's device; with {@code survey}, also the facts that a result file carries. */
    void attach(PingLink link, boolean survey) {
        device = link.device.info().name();
        software = link.device.info().software();
        if (survey) {
            var local = link.connection.localAddress().getAddress();
            int port = link.connection.port();
            // Of a RoCE v1 and v2 pair, rdma_cm takes v2, which comes second.
            GidEntry gid =
                    link.device.gids(port).reversed().stream()
                            .filter(entry -> entry.gid().equals(Gid.of(local)))
                            .findFirst()
                            .orElse(null);
            loopback = PortChoice.sameHost(local, peer.getAddress());
            host = HostSurvey.describe(link.device, port, gid);
            counters = link.resources.push(new CounterWatch(device, port));
        }
    }

    void startClock() {
        startNanos = System.nanoTime();
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Other threads only read it.
    void countPing() {
        pings++;
        nanos = System.nanoTime() - startNanos;
    }

    void damage(String what) {
        if (corrupt++ == 0) {
            firstBad = what;
        }
    }

    void fail(Failure why) {
        if (failure == null) {
            failure = why;
        }
    }

    PingCounts finish() {
        if (host != null && counters != null) {
            host = host.withCounters(counters.readFresh().changeSince(counters.first()));
        }
        return this;
    }

    /** Adds the counts of another client of the same size. */
    PingCounts add(PingCounts other) {
        pings = pings() + other.pings();
        nanos += other.nanos;
        corrupt += other.corrupt;
        firstBad = firstBad == null ? other.firstBad : firstBad;
        software |= other.software;
        loopback &= other.loopback;
        return this;
    }

    long pings() {
        return pings;
    }

    boolean isDamaged() {
        return corrupt > 0;
    }

    /** The verdict on the data alone. */
    @Nullable Failure damageFailure() {
        return firstBad == null ? null : PingClient.damageFailure(firstBad);
    }

    /** Why the connection did not pass. Damage outranks whatever followed from it. */
    @Nullable Failure verdict() {
        return isDamaged() ? damageFailure() : failure;
    }

    Measurement measurement() {
        long checked = Math.max(pings, corrupt);
        double seconds = nanos / 1e9;
        double perSecond = nanos == 0 ? 0 : (checked - corrupt) / seconds;
        return new Measurement(
                size,
                pings,
                seconds,
                perSecond * size * Byte.SIZE / 1e9,
                perSecond,
                // Only the command writes results, and it always compares every byte.
                new Validation(
                        level,
                        checked,
                        0L,
                        0L,
                        0L,
                        corrupt,
                        firstBad,
                        null,
                        checked == 0 ? null : 100.0,
                        null),
                roundTrips,
                null,
                null,
                jvm,
                null,
                null,
                null,
                null,
                null);
    }
}
