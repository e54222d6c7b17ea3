package org.jperftest.analysis.runs;

import java.io.IOException;
import java.nio.file.Path;
import java.util.function.ObjIntConsumer;

/**
 * A user's text file for other modules, in any of the encodings and line ends that results have.
 */
public final class TextLines {
    private TextLines() {}

    /** Passes on each line with its number. One past {@code longest} characters comes in pieces. */
    public static void forEach(Path file, int longest, ObjIntConsumer<String> action)
            throws IOException {
        TextFile.forEachLine(file, longest, action);
    }
}
