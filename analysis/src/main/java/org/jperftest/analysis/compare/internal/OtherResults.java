package org.jperftest.analysis.compare.internal;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.List;
import org.jperftest.analysis.text.Table;
import org.jperftest.analysis.text.Text;
import org.jperftest.connect.ExitStatus;

/** A kind of result that is no set of repeated runs, and has a comparison of its own. */
public interface OtherResults {
    boolean recognises(Path path);

    /**
     * Compares two results, of which it {@link #recognises} at least one.
     *
     * @param threshold the smallest change that matters, as a fraction
     * @param force whether software devices may be compared with hardware
     * @param strict whether to fail if a regression is not ruled out
     */
    Compared compare(
            Path baseline, Path candidate, double threshold, boolean force, boolean strict);

    /** A comparison in each format. The notes end with its conclusion. */
    record Compared(Table table, String csv, List<String> notes, ExitStatus status) {
        public String plain() {
            return table.plain() + "\n" + context();
        }

        public String markdown() {
            return table.markdown()
                    + notes.stream()
                            .map(note -> "\n" + Text.markdown(note) + "\n")
                            .collect(joining());
        }

        public String context() {
            return notes.stream().map(note -> Text.plain(note) + "\n").collect(joining());
        }
    }
}
