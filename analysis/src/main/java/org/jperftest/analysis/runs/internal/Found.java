package org.jperftest.analysis.runs.internal;

import java.nio.file.Path;
import java.util.List;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.UnusableFile;
import org.jperftest.analysis.text.Text;

/**
 * All that some paths hold, before a command has decided what it can do without.
 *
 * @param name the paths, for messages
 * @param failed runs that failed or found damage, and results that are cut short or malformed
 * @param foreign files, and parts of files, that are no results
 */
public record Found(
        String name,
        List<Run> runs,
        List<Rejected> failed,
        List<Rejected> foreign,
        List<IntervalFile> intervalFiles) {

    /** A file, or a part of one, that gives no sample. */
    public record Rejected(Path file, UnusableFile reason) {
        public String sentence() {
            return Text.plain(file + " " + reason.getMessage() + ".");
        }

        public boolean isDamage() {
            return reason.kind() == UnusableFile.Kind.DAMAGED;
        }
    }
}
