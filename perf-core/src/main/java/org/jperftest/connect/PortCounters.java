package org.jperftest.connect;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * A port's counters at one moment, under keys such as {@code counters/port_xmit_data} and {@code
 * hw_counters/rcvd_rnr_err}. They count the traffic of every process on the host.
 */
public final class PortCounters {
    /** Not a counter: the milliseconds for which the kernel caches hw_counters. */
    private static final String LIFESPAN = "hw_counters/lifespan";

    /**
     * Each driver has names of its own. Flushed requests and RNR pauses are no fault of the link.
     */
    private static final Pattern ERRORS =
            Pattern.compile(
                    "(?i)/(?!.*(flush|rnr)).*(err|discard|drop|link_down|out_of_seq|out_of_order|duplicate|dup_req|retrans|retry_exceeded|retries_exceeded|timeout|overrun|nak_seq|oos)");

    private final Map<String, Long> values;

    private PortCounters(Map<String, Long> values) {
        this.values = values;
    }

    /** Empty on a device that has no counters. */
    public static PortCounters read(String device, int port) {
        return read(Sysfs.device(device).resolve("ports", Integer.toString(port)));
    }

    static PortCounters read(Path port) {
        var values = new TreeMap<String, Long>();
        for (String group : List.of("counters", "hw_counters")) {
            for (Path file : filesIn(port.resolve(group))) {
                Sysfs.number(file).ifPresent(n -> values.put(port.relativize(file).toString(), n));
            }
        }
        values.remove(LIFESPAN);
        return new PortCounters(values);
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
        return ERRORS.matcher(key).find();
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

    private static List<Path> filesIn(Path directory) {
        try (var files = Files.list(directory)) {
            return files.toList();
        } catch (IOException _) {
            return List.of();
        }
    }
}
