package org.jperftest.spec;

import static org.jperftest.spec.Flags.ALL_SIZES;
import static org.jperftest.spec.Flags.ANNOUNCE;
import static org.jperftest.spec.Flags.ATOMIC_TYPE;
import static org.jperftest.spec.Flags.BIDIRECTIONAL;
import static org.jperftest.spec.Flags.BIND;
import static org.jperftest.spec.Flags.CONNECTION;
import static org.jperftest.spec.Flags.COUNTERS;
import static org.jperftest.spec.Flags.CPUS;
import static org.jperftest.spec.Flags.CQ_MOD;
import static org.jperftest.spec.Flags.DURATION;
import static org.jperftest.spec.Flags.FRESH_SERVER;
import static org.jperftest.spec.Flags.GID_INDEX;
import static org.jperftest.spec.Flags.ITERATIONS;
import static org.jperftest.spec.Flags.LOOPBACK;
import static org.jperftest.spec.Flags.MARGIN;
import static org.jperftest.spec.Flags.PORT;
import static org.jperftest.spec.Flags.RATE;
import static org.jperftest.spec.Flags.RATE_LIMIT;
import static org.jperftest.spec.Flags.RATE_LIMIT_TYPE;
import static org.jperftest.spec.Flags.RATE_UNITS;
import static org.jperftest.spec.Flags.REMOTE_DEVICE;
import static org.jperftest.spec.Flags.REMOTE_DEVICE_PORT;
import static org.jperftest.spec.Flags.REMOTE_GID_INDEX;
import static org.jperftest.spec.Flags.REVERSED;
import static org.jperftest.spec.Flags.SERVER;
import static org.jperftest.spec.Flags.SIZE;
import static org.jperftest.spec.Flags.TIMEOUT;
import static org.jperftest.spec.Flags.TYPE_OF_SERVICE;
import static org.jperftest.spec.Flags.VALIDATE;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jperftest.result.Failure;
import org.jperftest.result.Level;
import org.jperftest.spec.Flags.AtomicType;
import org.jperftest.spec.TestKind.Operation;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.PortInfo;
import org.jperftest.verbs.Transport;

/**
 * One end's part in a test.
 *
 * @param ownPeer whether the other end is jperftest too
 */
public record Plan(Settings settings, boolean client, boolean ownPeer) {
    private static final int LARGEST_OF_ALL_SIZES = 1 << 23;

    /** Checks the settings, and turns validation off if the peer is stock perftest. */
    public static Plan of(Settings settings, boolean client, boolean ownPeer) {
        if (!ownPeer) {
            Rules.checkForStock(settings);
        }
        Rules.check(settings);
        boolean unchecked =
                !ownPeer
                        || (settings.kind() == TestKind.WRITE_LAT
                                && settings.get(Flags.WRITE_WITH_IMMEDIATE));
        Settings effective = unchecked ? settings.with(VALIDATE, Level.OFF) : settings;
        Rules.check(effective);
        return new Plan(effective, client, ownPeer);
    }

    public <T> T get(Flag<T> flag) {
        return settings.get(flag);
    }

    public TestKind kind() {
        return settings.kind();
    }

    /**
     * What the loops do. Unvalidated writes with immediate data take a receive each, and so run as
     * sends.
     */
    public Operation operation() {
        return get(Flags.WRITE_WITH_IMMEDIATE) && !validates()
                ? Operation.SEND
                : kind().operation();
    }

    public Transport transport() {
        return get(CONNECTION);
    }

    public boolean validates() {
        return get(VALIDATE) != Level.OFF;
    }

    /** Whether the run ends at a time, not at a count. */
    public boolean isTimed() {
        return !get(DURATION).isZero();
    }

    /**
     * Whether a bandwidth test was given no length. Stock's count takes a fast link only
     * milliseconds, so with a jperftest peer such a test runs for {@link #defaultTime}.
     */
    public boolean runsDefaultTime() {
        return ownPeer && !kind().isLatency() && !isTimed() && !settings.has(ITERATIONS);
    }

    /** How long each of so many sizes runs, in a test that was given no length. */
    public static Duration defaultTime(int sizes) {
        return Duration.ofMillis(Math.clamp(2000 / sizes, 100, 500));
    }

    /** The most messages that a run has on each queue pair. */
    public long mostMessages() {
        return isTimed() || runsDefaultTime() ? Long.MAX_VALUE : get(ITERATIONS);
    }

    /** Whether limits or intervals look at the margins of -D, which must then run undisturbed. */
    public boolean judgesMargins() {
        return !settings.limits().isEmpty()
                || settings.samplesIntervals()
                || transport() != Transport.RC;
    }

    /** The measured part of a timed run. */
    public Duration window() {
        return get(DURATION).minus(get(MARGIN).multipliedBy(2));
    }

    /** Whether this end starts the traffic. In write-lat, as in stock, that is the server. */
    public boolean leads() {
        boolean first = client != get(REVERSED);
        return get(BIDIRECTIONAL) || first != (kind() == TestKind.WRITE_LAT);
    }

    /** Whether this end posts the test's operation. */
    public boolean posts() {
        return leads() || kind().isPingPong();
    }

    /** Whether the peer posts it, to memory or receives of this end. */
    public boolean isTarget() {
        return peer().posts();
    }

    /** Whether writes are announced and credited. */
    public boolean usesCredits() {
        return kind() == TestKind.WRITE_BW && validates();
    }

    /** Whether this end takes the peer's messages one by one, other than as answers to its own. */
    public boolean hasSink() {
        return peer().leads()
                && (operation() == Operation.SEND || usesCredits() || kind().isPingPong());
    }

    /** Whether messages may be lost, and one of the two ends counts those that arrive. */
    public boolean countsArrivals() {
        return ownPeer
                && transport() != Transport.RC
                && !kind().isLatency()
                && (hasSink() || peer().hasSink());
    }

    /** Whether this end has nothing to do while the peer runs. */
    public boolean isPassive() {
        return !posts() && !hasSink();
    }

    /** The port counters that -W names. */
    public List<String> counterNames() {
        return settings.has(COUNTERS) ? List.of(get(COUNTERS).split(",", -1)) : List.of();
    }

    /** The other end's part, as far as it follows from this one's. */
    public Plan peer() {
        return new Plan(settings, !client, ownPeer);
    }

    public Opcode opcode() {
        return switch (operation()) {
            case SEND ->
                    get(Flags.WRITE_WITH_IMMEDIATE)
                            ? Opcode.WRITE_WITH_IMMEDIATE
                            : get(Flags.SEND_WITH_IMMEDIATE)
                                    ? Opcode.SEND_WITH_IMMEDIATE
                                    : Opcode.SEND;
            case WRITE -> Opcode.WRITE;
            case READ -> Opcode.READ;
            case ATOMIC ->
                    get(ATOMIC_TYPE) == AtomicType.FETCH_AND_ADD
                            ? Opcode.FETCH_AND_ADD
                            : Opcode.COMPARE_AND_SWAP;
        };
    }

    /** The message sizes in order. Throws if the port cannot carry the largest. */
    public List<Integer> sizes(int mtu, PortInfo port) {
        boolean datagrams = transport() == Transport.UD;
        int largest = get(ALL_SIZES) ? LARGEST_OF_ALL_SIZES : get(SIZE).intValue();
        if (datagrams && largest > mtu) {
            if (settings.has(SIZE) && !get(ALL_SIZES)) {
                throw Failure.unsupported(
                        "A datagram of " + largest + " bytes is past the MTU of " + mtu + ".",
                        "lower -s, or use -c RC.");
            }
            largest = mtu;
        }
        if (largest > port.maxMessageBytes()) {
            throw Failure.unsupported(
                    "A message of "
                            + largest
                            + " bytes is past this port's limit of "
                            + port.maxMessageBytes()
                            + " (max_msg_sz).",
                    "choose a smaller size with -s.");
        }
        var sizes = new ArrayList<Integer>();
        for (int size = 2; get(ALL_SIZES) && size < largest; size *= 2) {
            sizes.add(size);
        }
        if (!get(ALL_SIZES)) {
            List<Long> listed = settings.sizes();
            listed.subList(0, listed.size() - 1).forEach(size -> sizes.add(size.intValue()));
        }
        sizes.add(largest);
        return sizes;
    }

    /** Whether there is a row for each of several sizes. */
    public boolean hasSeveralSizes() {
        return get(ALL_SIZES) || settings.sizes().size() > 1;
    }

    /** The messages per second that this end may post, or 0 if nothing paces it. */
    public double pace(int messageBytes) {
        if (kind().isLatency()) {
            return get(RATE);
        }
        return get(RATE_LIMIT_TYPE).equals("SW") ? rateLimit(messageBytes) : 0;
    }

    /** --rate_limit in messages per second. */
    public double rateLimit(int messageBytes) {
        return get(RATE_LIMIT)
                * switch (get(RATE_UNITS)) {
                    case "g" -> 1e9 / Byte.SIZE / messageBytes;
                    case "M" -> (double) (1 << 20) / messageBytes;
                    default -> 1;
                };
    }

    /** The settings that shape the figures, for the result file. */
    public Map<String, Object> describe() {
        List<Flag<?>> unrelated =
                List.of(
                        SERVER,
                        LOOPBACK,
                        PORT,
                        BIND,
                        FRESH_SERVER,
                        TIMEOUT,
                        Flags.SOURCE_ADDRESS,
                        Flags.IPV6_ADDRESS,
                        Flags.WAIT_DESTROY,
                        REMOTE_DEVICE,
                        REMOTE_DEVICE_PORT,
                        REMOTE_GID_INDEX);
        List<Flag<?>> onlyIfGiven =
                List.of(
                        GID_INDEX,
                        TYPE_OF_SERVICE,
                        CPUS,
                        ANNOUNCE,
                        CQ_MOD,
                        RATE,
                        RATE_LIMIT,
                        RATE_UNITS,
                        RATE_LIMIT_TYPE);
        var described = new LinkedHashMap<String, Object>();
        for (Flag<?> flag : Flags.all()) {
            boolean applies = flag.tests().contains(kind()) && !flag.idleIn().contains(kind());
            if (applies
                    && flag.scope() != Flag.Scope.OUTPUT
                    && !unrelated.contains(flag)
                    && (settings.has(flag)
                            || (FirstRelease.has(flag) && !onlyIfGiven.contains(flag)))) {
                described.put(flag.name(), Settings.plain(get(flag)));
            }
        }
        for (Flag<?> overridden : isTimed() ? List.of(ITERATIONS) : List.of(DURATION, MARGIN)) {
            described.remove(overridden.name());
        }
        if (runsDefaultTime()) {
            described.remove(ITERATIONS.name());
        }
        if (get(ALL_SIZES)) {
            described.remove(SIZE.name());
        } else if (hasSeveralSizes()) {
            described.put(
                    SIZE.name(),
                    settings.sizes().stream()
                            .map(String::valueOf)
                            .collect(Collectors.joining(",")));
        }
        return described;
    }
}
