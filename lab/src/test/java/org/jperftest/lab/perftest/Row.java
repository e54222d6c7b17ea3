package org.jperftest.lab.perftest;

import java.util.List;
import java.util.regex.Pattern;

/** A row of perftest's table, whoever printed it. */
record Row(long bytes, long iterations, List<String> figures) {
    private static final Pattern LINE = Pattern.compile("(?m)^ (\\d+) +(\\d+) +(\\S.*)\\n");

    static List<Row> in(String output) {
        return LINE.matcher(output)
                .results()
                .map(
                        row ->
                                new Row(
                                        Long.parseLong(row.group(1)),
                                        Long.parseLong(row.group(2)),
                                        List.of(row.group(3).strip().split("\\s+", -1))))
                .toList();
    }
}
