package org.jperftest.analysis.runs;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jperftest.analysis.runs.Found.Rejected;
import org.jperftest.analysis.text.Text;
import org.jperftest.report.Json;
import org.jperftest.result.ExitStatus;
import org.jspecify.annotations.Nullable;

/** The verdict in a cluster's result. Its pairs, which may fill a gigabyte, are skipped. */
@JsonIgnoreProperties(ignoreUnknown = true)
public record ClusterJson(
        boolean passed,
        int exitCode,
        @Nullable String startedAt,
        @Nullable List<Headline> suspects) {
    @JsonIgnoreProperties(ignoreUnknown = true)
    record Headline(String headline) {}

    /** Whether the file is one. A pipe is not, since a look at its start would use it up. */
    public static boolean isAt(Path file) {
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (JsonParser json = Json.mapper().createParser(file.toFile())) {
            if (json.nextToken() == JsonToken.START_OBJECT) {
                while (json.nextToken() == JsonToken.FIELD_NAME) {
                    if (json.currentName().equals("tool")) {
                        return "cluster".equals(json.nextTextValue());
                    }
                    json.nextToken();
                    json.skipChildren();
                }
            }
            return false;
        } catch (IOException e) {
            return false; // It is read again as a result, which names the cause.
        }
    }

    /**
     * Turns the clusters among what was found into runs. One that did not pass has figures too, and
     * stays bad news.
     */
    public static Found asRuns(Found found, ClusterResults clusters, double threshold) {
        List<Rejected> results =
                found.rejected().stream()
                        .filter(one -> one.date() != null && isAt(one.file()))
                        .sorted(comparing(one -> requireNonNull(one.date())))
                        .toList();
        var rejected = new ArrayList<>(found.rejected());
        rejected.removeIf(one -> one.kind() == UnusableFile.Kind.FOREIGN && results.contains(one));
        var runs = new ArrayList<>(found.runs());
        runs.addAll(
                clusters.runs(
                        results.stream().map(Rejected::file).toList(),
                        threshold,
                        file ->
                                rejected.add(
                                        new Rejected(
                                                file,
                                                UnusableFile.broken("is truncated or damaged")))));
        return new Found(found.name(), runs, rejected, found.soaks());
    }

    static Rejected read(Path file) {
        try {
            ClusterJson cluster = Json.mapper().readValue(file.toFile(), ClusterJson.class);
            return new Rejected(
                    file, cluster.reason(), HostFacts.date(String.valueOf(cluster.startedAt)));
        } catch (IOException e) {
            return new Rejected(file, UnusableFile.broken("is truncated or damaged"));
        }
    }

    UnusableFile reason() {
        if (passed) {
            return UnusableFile.foreign("is the result of a cluster, not of one test");
        }
        UnusableFile.Kind kind =
                exitCode == ExitStatus.DAMAGED.code()
                        ? UnusableFile.Kind.DAMAGED
                        : exitCode == ExitStatus.LIMIT_MISSED.code()
                                ? UnusableFile.Kind.SLOW_CLUSTER
                                : UnusableFile.Kind.BROKEN;
        List<String> names =
                suspects == null ? List.of() : suspects.stream().map(Headline::headline).toList();
        return new UnusableFile(
                kind,
                "records a cluster that did not pass"
                        + (names.isEmpty() ? "" : ": " + Text.shortList(names, 3)));
    }
}
