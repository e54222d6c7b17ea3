package org.jperftest.host;

import static java.util.Map.entry;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jperftest.verbs.KernelFiles;

/**
 * A port's counters at one moment, under keys such as {@code counters/port_xmit_data} and {@code
 * hw_counters/rcvd_rnr_err}. They count the traffic of every process on the host.
 */
public final class PortCounters {
    /** What to do about {@link #stuck} counters. */
    public static final String RESET_ADVICE =
            "reset them with `perfquery -R -C DEVICE -P PORT`, and check the cable if they rise"
                    + " again.";

    /** Not a counter: the milliseconds for which the kernel caches hw_counters. */
    private static final String LIFESPAN = "hw_counters/lifespan";

    /** The kernel ages that cache in ticks of its clock, of which this is the longest. */
    private static final Duration TICK = Duration.ofMillis(10);

    // Each driver has names of its own, so these are the words that the names share.
    private static final Pattern ERRORS =
            Pattern.compile(
                    "(?i)(?<!def)err|discard|drop|link_down|out.of.(seq|order)|duplicate|dup_req"
                            + "|retrans|exceed|timeout|\\brto\\b|crc|invalid(?!at)|mismatch|missing"
                            + "|no_perm|oflow|unsup|unaligned|truncated|noroute");
    private static final Pattern OF_OWN_LINK =
            Pattern.compile(
                    "(?i)symbol_err|port_rcv_errors|link_error|link_down|link_integrity|buffer_overrun|(?<!i)crc");
    private static final Pattern NO_FAULT_OF_THE_LINK = Pattern.compile("(?i)flush|rnr");
    private static final Pattern CONGESTION =
            Pattern.compile("(?i)pause|pfc|xoff|cnp|ecn|wait|rnr|nak|out_of_buffer|slow_restart");

    /**
     * InfiniBand's counters stop when all their bits are set. These have fewer than 32, by Linux's
     * drivers/infiniband/core/sysfs.c.
     */
    private static final Map<String, Integer> BITS =
            Map.ofEntries(
                    entry("counters/symbol_error", 16),
                    entry("counters/port_rcv_errors", 16),
                    entry("counters/port_rcv_remote_physical_errors", 16),
                    entry("counters/port_rcv_switch_relay_errors", 16),
                    entry("counters/port_xmit_discards", 16),
                    entry("counters/VL15_dropped", 16),
                    entry("counters/link_error_recovery", 8),
                    entry("counters/link_downed", 8),
                    entry("counters/port_xmit_constraint_errors", 8),
                    entry("counters/port_rcv_constraint_errors", 8),
                    entry("counters/local_link_integrity_errors", 4),
                    entry("counters/excessive_buffer_overrun_errors", 4));

    private static final long WRAP = 1L << 32;

    private final Map<String, Long> values;
    private final Duration cached;

    private PortCounters(Map<String, Long> values, Duration cached) {
        this.values = values;
        this.cached = cached;
    }

    /** Empty on a device that has no counters. To follow a run, use a {@link CounterWatch}. */
    public static PortCounters read(String device, int port) {
        return read(Sysfs.port(device, port));
    }

    static PortCounters read(Path port) {
        var values = new TreeMap<String, Long>();
        for (String group : List.of("counters", "hw_counters")) {
            for (Path file : KernelFiles.list(port.resolve(group), ".*")) {
                Sysfs.number(file).ifPresent(n -> values.put(port.relativize(file).toString(), n));
            }
        }
        Long lifespan = values.remove(LIFESPAN);
        return new PortCounters(
                values,
                lifespan == null || lifespan == 0 ? Duration.ZERO : TICK.plusMillis(lifespan));
    }

    /** For how long after this reading the kernel may repeat it. */
    Duration cached() {
        return cached;
    }

    /**
     * This reading with the wraps added that the earlier one has, and any since. Some hw_counters,
     * such as mlx5's, have 32 bits, and sysfs does not say which. So a fall by most of that range
     * is a wrap, and a smaller one is a gauge or a reset.
     */
    PortCounters unwrapped(PortCounters earlierRaw, PortCounters earlier) {
        var totals = new TreeMap<>(values);
        totals.replaceAll(
                (key, now) -> {
                    long change = now - earlierRaw.values.getOrDefault(key, now);
                    boolean wrapped =
                            key.startsWith("hw_counters/") && change < -WRAP / 2 && change > -WRAP;
                    return earlier.values.getOrDefault(key, now) + change + (wrapped ? WRAP : 0);
                });
        return new PortCounters(totals, cached);
    }

    /** The counters that are at their maximum, and so count no more. */
    public List<String> stuck() {
        return values.entrySet().stream()
                .filter(counter -> counter.getKey().startsWith("counters/"))
                .filter(
                        counter ->
                                counter.getValue()
                                        == (1L << BITS.getOrDefault(counter.getKey(), 32)) - 1)
                .map(Map.Entry::getKey)
                .toList();
    }

    /** The keys of all its counters, in order. */
    public Set<String> names() {
        return Collections.unmodifiableSet(values.keySet());
    }

    /**
     * Whether a counter counts errors, discards or retransmissions, and not traffic or congestion
     * marks.
     */
    public static boolean countsErrors(String key) {
        return ERRORS.matcher(key).find() && !NO_FAULT_OF_THE_LINK.matcher(key).find();
    }

    /**
     * Whether a counter counts errors of the port's own cable. The other errors, such as
     * retransmissions, also rise at the sound end of a bad path.
     */
    public static boolean countsLinkErrors(String key) {
        return OF_OWN_LINK.matcher(key).find();
    }

    /** Whether a counter counts errors, or else pauses or congestion, and not plain traffic. */
    public static boolean countsTrouble(String key) {
        return ERRORS.matcher(key).find() || CONGESTION.matcher(key).find();
    }

    public boolean has(String key) {
        return values.containsKey(key);
    }

    /** The counters that changed and by how much, in the order of their keys. */
    public Map<String, Long> changeSince(PortCounters earlier) {
        var changes = new TreeMap<String, Long>();
        values.forEach(
                (key, now) -> {
                    long change = now - earlier.values.getOrDefault(key, now);
                    if (change != 0) {
                        changes.put(key, change);
                    }
                });
        return changes;
    }
}
