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
        RunSetup setup,
        List<Point> points,
        Provenance provenance) {

    Run with(RunSetup other) {
        return new Run(file, test, server, other, points, provenance);
    }

    /**
     * With its hosts among the facts, not the settings, so that runs on other hosts are repeats.
     */
    Run withHostsPooled() {
        var settings = new LinkedHashMap<>(setup.settings());
        var facts = new LinkedHashMap<>(setup.facts());
        for (String name : RunSetup.HOSTS) {
            String host = settings.remove(name);
            if (host != null) {
                facts.put(name, host);
            }
        }
        return with(new RunSetup(setup.fabric(), settings, facts));
    }
}
