package org.jperftest.cluster.report;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jperftest.analysis.runs.ClusterJson;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.report.Json;
import org.jperftest.result.Failure;
import org.jperftest.result.Latency;

/** Writes and reads cluster.json. */
public final class ClusterFile {
    public static final String NAME = "cluster.json";
    private static final long MAX_BYTES = 1L << 30;

    /** Breaks lines only down to a depth, so that each pair is one line: a third of the bytes. */
    private record Shallow(int depth) implements DefaultPrettyPrinter.Indenter {
        @Override
        public void writeIndentation(JsonGenerator out, int level) throws IOException {
            if (level <= depth) {
                DefaultIndenter.SYSTEM_LINEFEED_INSTANCE.writeIndentation(out, level);
            } else {
                out.writeRaw(' ');
            }
        }

        @Override
        public boolean isInline() {
            return false;
        }
    }

    /** What the file leaves out of each latency, since it may hold half a million. */
    @JsonIgnoreProperties({"min", "mean", "stdev", "histogram"})
    private interface BriefLatency {}

    private ClusterFile() {}

    public static String json(ClusterResult result) {
        var printer =
                ((DefaultPrettyPrinter)
                                Json.mapper()
                                        .getSerializationConfig()
                                        .constructDefaultPrettyPrinter())
                        .withObjectIndenter(new Shallow(1))
                        .withArrayIndenter(new Shallow(2));
        try {
            return Json.mapper()
                            .copy()
                            .addMixIn(Latency.class, BriefLatency.class)
                            .writer(printer)
                            .writeValueAsString(result)
                    + "\n";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether the path is a cluster's result, or the folder of one. */
    static boolean isAt(Path path) {
        return ClusterJson.isAt(fileAt(path));
    }

    public static ClusterResult read(Path path) {
        Path file = fileAt(path);
        try {
            if (Files.size(file) > MAX_BYTES) {
                throw unusable(file, "is larger than the limit of 1 GiB");
            }
            ClusterResult result = Json.mapper().readValue(file.toFile(), ClusterResult.class);
            if (result.format() != ClusterResult.FORMAT) {
                throw unusable(
                        file,
                        "has format " + result.format() + ", which this release does not read");
            }
            return result;
        } catch (JsonProcessingException e) {
            throw unusable(
                    file,
                    "is truncated or damaged"
                            + (e.getLocation() == null
                                    ? ""
                                    : " at line " + e.getLocation().getLineNr()));
        } catch (IOException e) {
            throw unusable(file, "cannot be read");
        }
    }

    private static Path fileAt(Path path) {
        return Files.isDirectory(path) ? path.resolve(NAME) : path;
    }

    private static Failure unusable(Path file, String reason) {
        return Failure.broken(
                Text.plain(file + " " + reason + "."),
                "give a whole " + NAME + ", or the folder of --out.");
    }
}
