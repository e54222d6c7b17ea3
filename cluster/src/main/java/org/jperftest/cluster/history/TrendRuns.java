package org.jperftest.cluster.history;

import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jperftest.analysis.runs.Metric;
import org.jperftest.analysis.runs.Point;
import org.jperftest.analysis.runs.Provenance;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.RunSetup;
import org.jperftest.cluster.result.ClusterResult;

/** Results of one pattern, as the runs that {@code trend} judges and draws. */
public final class TrendRuns {
    private final FigureHistory figures = new FigureHistory();
    private final InventoryHistory inventories = new InventoryHistory();
    private final List<Source> sources = new ArrayList<>();

    private record Source(
            Path file,
            Provenance provenance,
            RunSetup.DeviceKind kind,
            Map<String, String> settings) {}

    /**
     * Adds the next result in time.
     *
     * @param settings those that bear on the figures
     */
    public void add(Path file, Instant date, ClusterResult result, Map<String, String> settings) {
        figures.add(result);
        inventories.add(result);
        sources.add(
                new Source(
                        file,
                        new Provenance(date, Map.of(), Map.of(), null),
                        result.onSoftware()
                                ? RunSetup.DeviceKind.SOFTWARE
                                : RunSetup.DeviceKind.HARDWARE,
                        settings));
    }

    public List<Run> runs(double threshold) {
        var chosen = new ArrayList<>(figures.fabric());
        figures
                .changed(
                        threshold,
                        (series, course) ->
                                course.loss(!series.latency(), threshold).isPresent()
                                        || course.changes().stream()
                                                .anyMatch(move -> move.exceeds(threshold)))
                .stream()
                .filter(changed -> changed.series().scope() != Series.Scope.FABRIC)
                .forEach(chosen::add);
        var runs = new ArrayList<Run>();
        for (FigureHistory.Changed changed : chosen) {
            Metric metric = changed.series().latency() ? Metric.P50 : Metric.BANDWIDTH;
            for (int at = 0; at < sources.size(); at++) {
                Source source = sources.get(at);
                if (Double.isFinite(changed.logs()[at])) {
                    runs.add(
                            new Run(
                                    source.file(),
                                    changed.series().name(),
                                    false,
                                    new RunSetup(
                                            source.kind(),
                                            source.settings(),
                                            inventories.facts(at, changed)),
                                    List.of(
                                            new Point(
                                                    Point.NO_SIZE,
                                                    Map.of(metric, Math.exp(changed.logs()[at])),
                                                    List.of())),
                                    source.provenance()));
                }
            }
        }
        return runs;
    }
}
