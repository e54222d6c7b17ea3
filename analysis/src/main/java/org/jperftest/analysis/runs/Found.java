package org.jperftest.analysis.runs;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.jperftest.analysis.conclusion.Statement;
import org.jperftest.analysis.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * All that some paths hold.
 *
 * @param name the paths, for messages
 */
public record Found(String name, List<Run> runs, List<Rejected> rejected, List<Soak> soaks) {

    /**
     * A file, or a part of one, that is not a run that passed.
     *
     * @param date absent if the file does not record it
     */
    public record Rejected(Path file, UnusableFile reason, @Nullable Instant date) {
        public Rejected(Path file, UnusableFile reason) {
            this(file, reason, reason.run().map(run -> run.provenance().date()).orElse(null));
        }

        public String sentence() {
            return Text.plain(file + " " + reason.getMessage() + ".");
        }

        public UnusableFile.Kind kind() {
            return reason.kind();
        }
    }

    /** A file of intervals, with the outages and losses in it. They do not fail a run. */
    public record Soak(Path file, Instant date, List<Statement> statements) {}
}
