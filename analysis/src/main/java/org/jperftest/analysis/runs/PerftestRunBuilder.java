package org.jperftest.analysis.runs;

import static java.util.Map.entry;

import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jperftest.analysis.runs.RunSetup.DeviceKind;
import org.jspecify.annotations.Nullable;

/** Gathers one run of stock perftest, and puts it in our own names and units. */
final class PerftestRunBuilder {
    /** The title, whose words {@code --out_json} joins by underscores. */
    static final Pattern TITLE =
            Pattern.compile(
                    "(?:RDMA_)?(?<verb>Send|Write|Read|Atomic)(?<kind>[\\w ]{0,60}?)"
                            + "[ _](?<metric>BW|Latency)[ _](?:Multicast[ _])?Test");

    static final double GIGABITS_PER_MEBIBYTE = 8.0 * (1 << 20) / 1e9;

    private static final Map<String, String> FLAGS =
            Map.ofEntries(
                    entry("device", "ib-dev"),
                    entry("number of qps", "qp"),
                    entry("connection type", "connection"),
                    entry("using srq", "use-srq"),
                    entry("tx depth", "tx-depth"),
                    entry("rx depth", "rx-depth"),
                    entry("post list", "post_list"),
                    entry("recv post list", "recv_post_list"),
                    entry("cq moderation", "cq-mod"),
                    entry("mtu", "mtu"),
                    entry("gid index", "gid-index"),
                    entry("max inline data", "inline_size"),
                    entry("outstand reads", "outs"),
                    entry("rdma cm qps", "rdma_cm"));
    private static final Map<String, String> SWITCHES = Map.of("ON", "true", "OFF", "false");

    private final String test;
    private final boolean server;
    private final Map<String, String> settings = new LinkedHashMap<>();
    private final Map<String, String> facts = new LinkedHashMap<>();
    private final Map<String, String> addresses = new LinkedHashMap<>();
    private final Map<Long, Periods> rows = new LinkedHashMap<>();
    private String host = "";
    private @Nullable Instant date;
    private @Nullable String missedLimit;

    /** Starts at a match of {@link #TITLE}. */
    PerftestRunBuilder(String source, Matcher title, boolean server) {
        this(
                source,
                title.group("verb").toLowerCase(Locale.ROOT)
                        + (title.group("metric").equals("BW") ? "-bw" : "-lat"),
                server);
        String kind = title.group("kind");
        settings.put("bidirectional", String.valueOf(kind.contains("Bidirectional")));
        if (test.startsWith("atomic")) {
            settings.put("atomic_type", kind.contains("CMP") ? "CMP_AND_SWAP" : "FETCH_AND_ADD");
        } else if (kind.contains("imm")) {
            settings.put("immediate", "true");
        }
    }

    PerftestRunBuilder(String source, String test, boolean server) {
        this.test = test;
        this.server = server;
        settings.put(RunSetup.SOURCE, source);
    }

    /**
     * The average in Gb/s. Two decimals leave few digits at small sizes, so the message rate
     * supplies the rest wherever it agrees with what was printed.
     */
    static double average(double printed, double gigabitsPerUnit, double mpps, long bytes) {
        double fromRate = mpps * bytes * 8 / 1e3;
        double average = printed * gigabitsPerUnit;
        boolean rateIsFiner = mpps * 1e6 > printed * 1e2;
        boolean agrees = Math.abs(fromRate - average) <= 0.005 * gigabitsPerUnit;
        return rateIsFiner && agrees ? fromRate : average;
    }

    void setting(String label, String value) {
        String flag = FLAGS.get(label.replace('_', ' ').toLowerCase(Locale.ROOT));
        if (flag == null) {
            facts.put(label.replace('_', ' '), value);
        } else {
            settings.put(flag, SWITCHES.getOrDefault(value, value.replace("[B]", "")));
        }
    }

    void memory(String kind) {
        settings.put(RunSetup.MEMORY, kind);
    }

    /** Notes the label that a launcher put before its lines, and the log's last date. */
    void loggedAs(String label, @Nullable Instant at) {
        host = label;
        date = at;
    }

    /** Notes the first queue pair's LID or GID, under a name such as {@code remote GID}. */
    void address(String name, String value) {
        addresses.putIfAbsent(name, value);
    }

    /** See {@link Periods#add} for the weight. */
    void row(long bytes, double weight, Map<Metric, Double> values) {
        rows.computeIfAbsent(bytes, _ -> new Periods()).add(weight, values);
    }

    void missedLimit(String itsWords) {
        missedLimit = itsWords;
    }

    boolean isServer() {
        return server;
    }

    int sizes() {
        return rows.size();
    }

    /** Whether it repeats a size, as {@code --run_infinitely} does until it is killed. */
    boolean repeatsASize() {
        return rows.values().stream().anyMatch(periods -> periods.count() > 1);
    }

    Run finish(Path file) {
        var points = new ArrayList<Point>();
        rows.forEach(
                (bytes, periods) -> points.add(new Point(bytes, periods.summary(), List.of())));
        DeviceKind fabric = DeviceKind.ofDevice(settings.getOrDefault("ib-dev", ""));
        nameEnd(RunSetup.HOST, host.isEmpty() ? portOf("", fabric) : host);
        nameEnd(RunSetup.REMOTE_HOST, portOf("remote ", fabric));
        return new Run(
                file,
                test,
                server,
                new RunSetup(fabric, settings, facts),
                points,
                new Provenance(date, addresses, Map.of(), missedLimit));
    }

    /** perftest names no host, but an adapter's address stands for one. A software LID does not. */
    private String portOf(String end, DeviceKind fabric) {
        String lid = addresses.getOrDefault(end + "LID", "0");
        boolean hasLid = fabric == DeviceKind.HARDWARE && !lid.matches("(0x)?0+");
        return addresses.getOrDefault(end + "GID", hasLid ? "LID " + lid : "");
    }

    private void nameEnd(String setting, String name) {
        if (!name.isEmpty()) {
            settings.put(setting, name);
        }
    }
}
