package org.jperftest.lab.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.jperftest.lab.harness.Lab;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** Each tool against its stock twin, as client and as server, with the same flags on both. */
class StockMatrixTest {
    private static final String ONLY_SENDS = "send-bw send-lat";
    private static final String PUSHES = "send-bw write-bw send-lat write-lat";

    private final Overlap cases = new Overlap(Lab.inGuest() ? 2 : 8);

    @TestFactory
    @Tag("simnic")
    List<DynamicTest> onSimnic() {
        add("send-bw write-bw read-bw send-lat write-lat read-lat", "-a -n 5");
        add("send-bw write-bw", "-a -b -n 5");
        add(Pair.BANDWIDTH_TOOLS, "");
        add("read-lat atomic-lat", "");
        // Past the point where write-lat's one-byte counter wraps.
        add("send-lat write-lat", "-n 260");
        add(Pair.TOOLS, "-D 1");
        add("send-bw write-bw send-lat", "-D 3 -f 1");
        add(Pair.BANDWIDTH_TOOLS, "-b -n 600");
        add(Pair.BANDWIDTH_TOOLS, "-q 4 -n 600");
        add("send-bw write-bw", "-b -D 1");
        add(ONLY_SENDS, "-c UD -n 100");
        add(PUSHES, "-c UC -n 100");
        add("send-bw write-bw read-lat write-lat", "--reversed -n 100");
        add("send-bw write-bw", "-l 8 -s 64 -n 800 --report_gbits");
        add("write-bw", "--perform_warm_up -x 0 -n 200");
        return cases.tests();
    }

    @TestFactory
    @Tag("rxe")
    List<DynamicTest> onSoftRoce() {
        add(Pair.TOOLS, "-n 20");
        add(Pair.TOOLS, "-R -n 20");
        add("write-bw send-lat", "-z -n 20");
        add(ONLY_SENDS, "-R -c UD -n 20");
        add("send-bw", "-R -b -q 2 -s 512 -n 20");
        return cases.tests();
    }

    @TestFactory
    @Tag("siw")
    List<DynamicTest> onSoftIwarp() {
        add("write-bw read-bw send-lat write-lat read-lat", "-R -s 512 -n 20");
        // Rings so short that the run lasts only as long as the credits are right.
        add("send-bw", "-R -s 512 -r 12 -n 60");
        add("send-bw", "-R -b -q 2 -s 512 -r 12 -n 40");
        return cases.tests();
    }

    private void add(String tools, String flags) {
        add(List.of(tools.split(" ", -1)), flags);
    }

    private void add(List<String> tools, String flags) {
        for (String tool : tools) {
            End ours = End.ours(tool, flags);
            End stock = End.stock(tool, flags);
            cases.add(tool + " " + flags + " as client", () -> check(ours, Pair.run(stock, ours)));
            cases.add(tool + " " + flags + " as server", () -> check(ours, Pair.run(ours, stock)));
        }
    }

    private static void check(End ours, Pair pair) {
        pair.expect(0);
        assertThat(pair.toString()).contains("The peer is stock perftest, so validation is off.");
        // The target of read-lat and atomic-lat has no table.
        Ended poster = ours.flags().contains("--reversed") ? pair.server() : pair.client();
        boolean onePrints = ours.tool().matches("(read|atomic)-lat");
        for (Ended end : onePrints ? List.of(poster) : pair.both()) {
            assertThat(end.rows().stream().map(Row::bytes))
                    .as("%s", pair)
                    .isEqualTo(sizes(ours, end.equals(poster)));
            end.rows().forEach(row -> check(ours, row, pair));
        }
    }

    private static void check(End ours, Row row, Pair pair) {
        if (ours.flags().contains("-D")) {
            assertThat(row.iterations()).as("%s", pair).isPositive();
        } else {
            long messages = value(ours, "-n", ours.tool().equals("write-bw") ? 5000 : 1000);
            assertThat(row.iterations()).as("%s", pair).isEqualTo(messages * value(ours, "-q", 1));
        }
        // A busy host can spoil the calibration of stock's clock, and its figures with that.
        if (!pair.toString().contains("Correlation coefficient")) {
            assertThat(row.figures()).as("%s", pair).allMatch(text -> text.matches("\\d+\\.\\d+"));
            assertThat(Double.parseDouble(row.figures().getLast())).as("%s", pair).isPositive();
        }
    }

    private static List<Long> sizes(End ours, boolean poster) {
        if (ours.flags().contains("-a")) {
            // The target of one-way writes and reads hears only of the last size.
            boolean hearsAll =
                    poster
                            || ours.flags().contains("-b")
                            || !ours.tool().matches("(write|read)-bw");
            return LongStream.rangeClosed(hearsAll ? 1 : 23, 23)
                    .mapToObj(power -> 1L << power)
                    .toList();
        }
        long bandwidth = ours.flags().contains("UD") ? 4096 : 65536;
        long usual = ours.tool().endsWith("-lat") ? 2 : bandwidth;
        return List.of(value(ours, "-s", ours.tool().startsWith("atomic") ? 8 : usual));
    }

    private static long value(End end, String flag, long otherwise) {
        var given = Pattern.compile(flag + " (\\d+)").matcher(end.flags());
        return given.find() ? Long.parseLong(given.group(1)) : otherwise;
    }
}
