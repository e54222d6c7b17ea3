package org.jperftest.toolkit;

import java.io.PrintWriter;
import java.io.Writer;
import org.jperftest.cli.Cli;

/**
 * The run from which the launcher makes Java's AOT cache. What it loads is ready at every later
 * start, and costs every later start a little, so it keeps to the commands that measure.
 */
public final class Training {
    private Training() {}

    public static void main(String[] args) {
        var nowhere = new PrintWriter(Writer.nullWriter());
        for (var entry : Jperftest.COMMANDS) {
            if (entry.name().matches(".*-(bw|lat)|rping|serve")) {
                Cli.run(Jperftest.command(entry.name()), nowhere, nowhere, "--version");
            }
        }
        // Last, and as the whole process, so that the cache has a real start and exit too.
        Jperftest.main(new String[] {"--version"});
    }
}
