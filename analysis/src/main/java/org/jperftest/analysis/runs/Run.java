package org.jperftest.analysis.runs;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;

/**
 * One sample: a process, or a JMH fork.
 *
 * @param test a tool such as {@code send-bw}, or a benchmark's class and method
 * @param server whether the server's end wrote it
 * @param points one for each message size
 */
public record Run(
        Path file,
        String test,
        boolean server,
        Setup setup,
        List<Point> points,
        Provenance provenance) {

    public Run(Path file, String test, boolean server, Setup setup, List<Point> points) {
        this(file, test, server, setup, points, Provenance.UNKNOWN);
    }

    /** With its hosts as mere facts, so that they do not keep it from being a repeat. */
    Run withHostsPooled() {
        var settings = new LinkedHashMap<>(setup.settings());
        var facts = new LinkedHashMap<>(setup.facts());
        for (String name : Setup.HOSTS) {
            String host = settings.remove(name);
            if (host != null) {
                facts.put(name, host);
            }
        }
        return new Run(
                file, test, server, new Setup(setup.fabric(), settings, facts), points, provenance);
    }
}
