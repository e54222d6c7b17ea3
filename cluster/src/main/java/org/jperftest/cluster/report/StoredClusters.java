package org.jperftest.cluster.report;

import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jperftest.analysis.runs.ClusterResults;
import org.jperftest.analysis.runs.Run;
import org.jperftest.cluster.history.TrendRuns;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.result.Failure;

/** Reads cluster.json for {@code trend} and {@code report}. */
public final class StoredClusters implements ClusterResults {
    @Override
    public List<Run> runs(List<Path> files, double threshold, Consumer<Path> unreadable) {
        var byPattern = new LinkedHashMap<String, TrendRuns>();
        for (Path file : files) {
            try {
                ClusterResult result = ClusterFile.read(file);
                var settings = new TreeMap<>(result.settings());
                settings.keySet().removeAll(ClusterComparison.NO_BEARING);
                settings.put("pattern", result.pattern());
                byPattern
                        .computeIfAbsent(result.pattern(), _ -> new TrendRuns())
                        .add(file, Instant.parse(result.startedAt()), result, settings);
            } catch (Failure | DateTimeParseException e) {
                unreadable.accept(file);
            }
        }
        return byPattern.values().stream()
                .flatMap(results -> results.runs(threshold).stream())
                .toList();
    }

    @Override
    public String page(Path file, String title) {
        return ClusterPage.of(ClusterFile.read(file), title).html();
    }
}
