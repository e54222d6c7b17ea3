package org.jperftest.report;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jperftest.result.BandwidthDetail;
import org.jperftest.result.Direction;
import org.jperftest.result.Latency;
import org.jperftest.result.Measurement;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import org.jperftest.spec.Setup;
import org.jspecify.annotations.Nullable;

/** perftest's header and rows, character for character, and the same figures as its JSON. */
public record Table(Settings test) {
    private static final Latency NO_SAMPLES = new Latency(0, 0, null, null, 0, 0, 0, 0, null);

    public String header() {
        String columns;
        if (!test.kind().isLatency()) {
            String unit = test.get(Flags.GIGABITS) ? "Gb" : "MB";
            columns =
                    " #bytes     #iterations    BW peak[%s/sec]    BW average[%s/sec]   MsgRate[Mpps]"
                            .formatted(unit, unit);
        } else if (test.isTimed()) {
            columns = " #bytes        #iterations       t_avg[usec]    tps average";
        } else {
            columns =
                    " #bytes #iterations    t_min[usec]    t_max[usec]  t_typical[usec]   "
                            + " t_avg[usec]    t_stdev[usec]   99% percentile[usec]   99.9%"
                            + " percentile[usec] ";
        }
        return columns + (test.get(Flags.CPU_LOAD) ? "    CPU_Util[%]" : "") + "\n";
    }

    public String row(Measurement row) {
        String format;
        if (!test.kind().isLatency()) {
            boolean tiny = test.get(Flags.GIGABITS) && row.gigabitsPerSecond() < 0.1;
            format =
                    tiny
                            ? " %-7d    %d           %-7.6f            %-7.6f            %-7.6f"
                            : " %-7d    %-10d       %-7.2f            %-7.2f\t\t   %-7.6f";
        } else if (test.isTimed()) {
            format = " %-7d       %d            %-7.2f        %-7.2f";
        } else {
            format =
                    " %-7d %d          %-7.2f        %-7.2f      %-7.2f  \t       %-7.2f     "
                            + "\t%-7.2f\t\t%-7.2f \t\t%-7.2f";
        }
        return String.format(
                Locale.ROOT,
                format + (test.get(Flags.CPU_LOAD) ? "\t    %-3.2f" : "") + "\n",
                figures(row).values().toArray());
    }

    /** The one number of --output. */
    public String number(Measurement row) {
        return String.format(Locale.ROOT, "%f\n", oneFigure(row));
    }

    /** The text of --out_json: valid JSON, with one key per line. */
    public String json(Banner banner, @Nullable Measurement last) {
        var info = new LinkedHashMap<String, Object>();
        info.put("test", banner.title().replace(' ', '_'));
        banner.items().forEach(item -> info.put(item.key(), item.value()));
        Setup.GpuPools gpu = banner.setup().gpu();
        if (gpu != null) {
            info.put("cuda_device", gpu.chosen().index());
        }
        Map<String, Number> results = Map.of();
        if (last != null) {
            results =
                    switch (test.get(Flags.ONE_NUMBER)) {
                        case "bandwidth" -> Map.of("bw_avg", oneFigure(last));
                        case "message_rate" -> Map.of("msgRate_avg", oneFigure(last));
                        case "latency" -> Map.of("avg_lat", oneFigure(last));
                        default -> figures(last);
                    };
        }
        var file = new LinkedHashMap<String, Object>();
        file.put("test_info", info);
        file.put("results", results);
        return Json.write(file);
    }

    /** Writes the list of -U or -H, in microseconds or with -C in cycles. */
    public void samples(long[] nanos, PrintWriter out) {
        boolean cycles = test.get(Flags.CYCLES);
        out.print(cycles ? "#, cycles\n" : "#, usec\n");
        for (int i = 0; i < nanos.length; i++) {
            String time =
                    cycles
                            ? Long.toString(Math.round(time((double) nanos[i])))
                            : BigDecimal.valueOf(nanos[i], 3).stripTrailingZeros().toPlainString();
            out.print((i + 1) + ", " + time + "\n");
        }
    }

    /**
     * The two tables of --report-both. Empty if the row has no directions, as with an endless stock
     * peer.
     */
    public String directions(Measurement sum) {
        var text = new StringBuilder();
        List<Direction> directions = requireNonNullElse(sum.directions(), List.of());
        for (int i = 0; i < directions.size(); i++) {
            Direction one = directions.get(i);
            // A row of a bidirectional test shows half its messages.
            var alone =
                    new Measurement(
                            sum.messageBytes(),
                            2 * one.messages(),
                            sum.seconds(),
                            one.gigabitsPerSecond(),
                            one.messagesPerSecond(),
                            sum.validation(),
                            null,
                            new BandwidthDetail(one.peakGigabitsPerSecond(), 0, 0, List.of(), 0, 0),
                            null,
                            null,
                            null,
                            sum.cpuPercent(),
                            null,
                            null,
                            null);
            text.append(i == 0 ? "\n Local results: \n" : "\n Remote results: \n")
                    .append(Banner.RULE + "\n")
                    .append(header())
                    .append(row(alone))
                    .append(Banner.RULE + "\n");
        }
        return text.toString();
    }

    /** In microseconds, or with -C in cycles. */
    private double time(double nanos) {
        return test.get(Flags.CYCLES) ? nanos / 1e3 * Cycles.perMicrosecond() : nanos / 1e3;
    }

    private double oneFigure(Measurement row) {
        String column =
                switch (test.get(Flags.ONE_NUMBER)) {
                    case "bandwidth" -> "BW_average";
                    case "message_rate" -> "MsgRate";
                    default -> "t_avg";
                };
        return requireNonNull(figures(row).get(column)).doubleValue();
    }

    /** The columns in order, by their keys in perftest's JSON. */
    private Map<String, Number> figures(Measurement row) {
        var figures = new LinkedHashMap<String, Number>();
        figures.put("MsgSize", row.messageBytes());
        // Stock counts one direction's messages, although it adds up the rates.
        figures.put("n_iterations", row.messages() / (test.get(Flags.BIDIRECTIONAL) ? 2 : 1));
        BandwidthDetail bandwidth = row.bandwidth();
        Latency latency = requireNonNullElse(row.latencyNanos(), NO_SAMPLES);
        if (bandwidth != null) {
            double unit = test.get(Flags.GIGABITS) ? 1 : 1e9 / Byte.SIZE / (1 << 20);
            figures.put(
                    "BW_peak",
                    test.get(Flags.NO_PEAK) ? 0 : bandwidth.peakGigabitsPerSecond() * unit);
            figures.put("BW_average", row.gigabitsPerSecond() * unit);
            figures.put("MsgRate", row.messagesPerSecond() / 1e6);
        } else if (test.isTimed()) {
            figures.put("t_avg", time(latency.mean()));
            figures.put("tps_average", row.messagesPerSecond());
        } else {
            figures.put("t_min", time((double) latency.min()));
            figures.put("t_max", time((double) latency.max()));
            figures.put("t_typical", time((double) latency.median()));
            figures.put("t_avg", time(latency.mean()));
            figures.put("t_stdev", time(latency.stdev()));
            // The columns are perftest's, whose percentile of too few samples is their maximum.
            figures.put(
                    "percentile_99",
                    time((double) requireNonNullElse(latency.knownP99(), latency.max())));
            figures.put(
                    "percentile_99.9",
                    time((double) requireNonNullElse(latency.knownP999(), latency.max())));
        }
        if (test.get(Flags.CPU_LOAD)) {
            figures.put("CPU_util", requireNonNullElse(row.cpuPercent(), 0.0));
        }
        return figures;
    }
}
