package org.jperftest.boot;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The JVM options of launcher/jvm.options, for the JVMs that the launcher does not start. */
public final class Tuning {
    /** A user sets it to false to run untuned. A tuned JVM has it as well, and so tunes no more. */
    static final String PROPERTY = "jperftest.tune";

    /** The JVM reports their contents among its own options, which a new JVM gets anyway. */
    static final List<String> OPTION_VARIABLES =
            Arrays.asList("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    private static final String OTHER_COLLECTOR = "-XX:\\+Use(G1|Z|Parallel|Shenandoah|Epsilon)GC";
    private static final String HEAP_SIZE = "-Xm[nsx].*|-XX:\\w*(HeapSize|NewSize|RAM)\\w*=.*";

    private Tuning() {}

    /**
     * The options to put before the user's own. Of two alike the later wins, but the JVM refuses
     * two collectors, or heap sizes that do not fit together, so there ours are left out.
     */
    public static List<String> before(List<String> userOptions) {
        List<String> options = new ArrayList<>();
        if (userOptions.contains("-D" + PROPERTY + "=false")) {
            return options;
        }
        boolean ownCollector = anyMatches(userOptions, OTHER_COLLECTOR);
        boolean ownHeap = anyMatches(userOptions, HEAP_SIZE);
        try (BufferedReader file =
                new BufferedReader(
                        new InputStreamReader(
                                Tuning.class.getResourceAsStream("jvm.options"), UTF_8))) {
            for (String line; (line = file.readLine()) != null; ) {
                if (line.startsWith("-")
                        && !(ownCollector && line.matches("-XX:\\+Use\\w+GC"))
                        && !(ownHeap && line.matches(HEAP_SIZE))) {
                    options.add(line.trim());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        options.add("-D" + PROPERTY + "=done");
        return options;
    }

    static boolean anyMatches(List<String> options, String regex) {
        for (String option : options) {
            if (option.matches(regex)) {
                return true;
            }
        }
        return false;
    }
}
