package org.jperftest.analysis.runs;

import java.nio.file.Path;
import java.util.List;

/**
 * One sample: a process that passed, or a JMH fork.
 *
 * @param test a tool such as {@code send-bw}, or a benchmark's class and method
 * @param server whether the server's end wrote it
 */
public record Run(Path file, String test, boolean server, Setup setup, List<Point> points) {}
