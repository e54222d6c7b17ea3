package org.jperftest.toolkit.firstrun;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jperftest.result.Host;
import org.jperftest.spec.TestKind;
import org.jspecify.annotations.Nullable;

/**
 * The file that a user sends back.
 *
 * @param complete false if it was interrupted, or the peer was lost
 */
record FirstRunFile(
        int format,
        String startedAt,
        boolean complete,
        HostInventory client,
        HostInventory server,
        List<ToolResult> tests) {
    static final int FORMAT = 1;

    /**
     * One host.
     *
     * @param devices what {@code jperftest devices} prints there
     * @param stock the perftest tools on its PATH
     */
    record HostInventory(String version, Host host, String devices, List<String> stock) {
        HostInventory {
            // The peer's comes as JSON, which can leave anything out.
            requireNonNull(host.adapter().name());
            stock = List.copyOf(stock);
        }
    }

    /** What one end of one run was, printed and exited with. */
    record Transcript(List<String> command, int exit, String output) {}

    /**
     * One run, with the figure in the client's table if both ends passed.
     *
     * @param bytesCheckedPercent beside a figure, the share of the bytes that was compared
     */
    record ToolRun(
            @Nullable Double figure,
            @Nullable Double bytesCheckedPercent,
            Transcript client,
            Transcript server) {}

    /**
     * One tool.
     *
     * @param unit Gb/s for the average bandwidth, us for the typical latency
     * @param ratio our figure over stock's
     */
    record ToolResult(
            String tool,
            String unit,
            @Nullable Double ratio,
            ToolRun jperftest,
            @Nullable ToolRun stock) {
        static ToolResult of(TestKind kind, ToolRun ours, @Nullable ToolRun stock) {
            Double mine = ours.figure();
            Double theirs = stock == null ? null : stock.figure();
            Double ratio =
                    mine == null || theirs == null || theirs == 0
                            ? null
                            : Double.valueOf(mine / theirs);
            return new ToolResult(
                    kind.tool(), kind.isLatency() ? "us" : "Gb/s", ratio, ours, stock);
        }
    }
}
