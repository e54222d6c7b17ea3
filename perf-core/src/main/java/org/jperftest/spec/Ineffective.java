package org.jperftest.spec;

import static org.jperftest.spec.Flags.BIDIRECTIONAL;
import static org.jperftest.spec.Flags.BOTH_DIRECTIONS;
import static org.jperftest.spec.Flags.BURST;
import static org.jperftest.spec.Flags.CONNECTION;
import static org.jperftest.spec.Flags.COUNTERS;
import static org.jperftest.spec.Flags.DESTINATION_LID;
import static org.jperftest.spec.Flags.DURATION;
import static org.jperftest.spec.Flags.FLOW_LABELS;
import static org.jperftest.spec.Flags.GID_INDEX;
import static org.jperftest.spec.Flags.HOP_LIMIT;
import static org.jperftest.spec.Flags.INFINITE;
import static org.jperftest.spec.Flags.IPV6_GID;
import static org.jperftest.spec.Flags.MAPPED_FILE;
import static org.jperftest.spec.Flags.MAPPED_OFFSET;
import static org.jperftest.spec.Flags.MARGIN;
import static org.jperftest.spec.Flags.NO_NUMA;
import static org.jperftest.spec.Flags.NUMA_NODE;
import static org.jperftest.spec.Flags.ONE_NUMBER;
import static org.jperftest.spec.Flags.RATE_LIMIT;
import static org.jperftest.spec.Flags.RATE_LIMIT_TYPE;
import static org.jperftest.spec.Flags.RATE_UNITS;
import static org.jperftest.spec.Flags.RDMA_CM;
import static org.jperftest.spec.Flags.RETRY_COUNT;
import static org.jperftest.spec.Flags.SORTED_SAMPLES;
import static org.jperftest.spec.Flags.STOCK_JSON;
import static org.jperftest.spec.Flags.STOCK_JSON_FILE;
import static org.jperftest.spec.Flags.UNSORTED_SAMPLES;

import java.util.List;
import java.util.function.Consumer;
import org.jperftest.verbs.Transport;

/**
 * Takes out the flags that have nothing to do in a test. perftest goes on in such cases, and so do
 * we.
 */
public final class Ineffective {
    private final Consumer<String> notices;
    private Settings settings;

    private Ineffective(Settings settings, Consumer<String> notices) {
        this.settings = settings;
        this.notices = notices;
    }

    /** The settings without them. Each gets a notice. */
    public static Settings remove(Settings settings, Consumer<String> notices) {
        var flags = new Ineffective(settings, notices);
        flags.removeAll();
        return flags.settings;
    }

    private void removeAll() {
        for (Flag<?> flag : Flags.all()) {
            // Those of the first release have always been taken without a word.
            if (flag.idleIn().contains(settings.kind()) && !FirstRelease.has(flag)) {
                drop(
                        flag,
                        "here. "
                                + (flag.idleIn().containsAll(flag.tests())
                                        ? flag.help()
                                        : "A latency test polls for one completion."));
            }
        }
        needs(MARGIN, DURATION);
        yields(MARGIN, INFINITE);
        for (Flag<?> flag : List.of(RATE_UNITS, RATE_LIMIT_TYPE, BURST)) {
            needs(flag, RATE_LIMIT);
        }
        if (settings.get(RATE_LIMIT_TYPE).equals("HW")) {
            drop(BURST, "with a hardware rate limit.");
        }
        for (Flag<?> raw : List.of(SORTED_SAMPLES, UNSORTED_SAMPLES)) {
            yields(raw, DURATION);
            yields(raw, INFINITE);
            yields(raw, ONE_NUMBER);
        }
        needs(STOCK_JSON_FILE, STOCK_JSON);
        yields(COUNTERS, ONE_NUMBER);
        needs(BOTH_DIRECTIONS, BIDIRECTIONAL);
        yields(BOTH_DIRECTIONS, ONE_NUMBER);
        needs(MAPPED_OFFSET, MAPPED_FILE);
        yields(NUMA_NODE, NO_NUMA);
        yields(IPV6_GID, GID_INDEX);
        for (Flag<?> flag : List.of(IPV6_GID, FLOW_LABELS, HOP_LIMIT, DESTINATION_LID)) {
            yields(flag, RDMA_CM);
        }
        if (settings.get(CONNECTION) != Transport.RC) {
            drop(RETRY_COUNT, "on " + settings.get(CONNECTION) + ".");
        }
    }

    private void needs(Flag<?> flag, Flag<?> other) {
        if (!settings.has(other)) {
            drop(flag, "without " + other + ".");
        }
    }

    private void yields(Flag<?> flag, Flag<?> other) {
        if (settings.has(other)) {
            drop(flag, "with " + other + ".");
        }
    }

    private void drop(Flag<?> flag, String why) {
        if (settings.has(flag)) {
            settings = settings.without(flag);
            notices.accept(flag + " has no effect " + why);
        }
    }
}
