package org.jperftest.analysis.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.jperftest.cli.Cli;
import org.jperftest.report.Json;

/** All that a page shows. Its script builds the page from this, and sets text only as text. */
record Page(String title, String version, List<Section> sections, List<String> notes) {
    private static final Pattern INCLUDE = Pattern.compile("/\\* include (\\S+) \\*/");
    private static final String OWN = "/org/jperftest/analysis/page/";
    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/";

    static Page of(String title, List<Configuration> configurations, List<String> notes) {
        List<Section> sections =
                configurations.stream()
                        .collect(groupingBy(Configuration::kind, TreeMap::new, toList()))
                        .entrySet()
                        .stream()
                        .map(kind -> Section.of(kind.getKey(), kind.getValue()))
                        .toList();
        return new Page(title, Cli.version(), sections, notes);
    }

    String html() {
        // One pass, so that nothing included is searched for further includes.
        return INCLUDE.matcher(resource(OWN + "page.html"))
                .replaceAll(include -> Matcher.quoteReplacement(content(include.group(1))));
    }

    private String content(String name) {
        if (name.equals("data")) {
            return json().replace("<", "\\u003c"); // So that no label can close the script element.
        }
        return resource(name.startsWith("uplot/") ? name.replace("uplot/", UPLOT) : OWN + name);
    }

    private String json() {
        try {
            return Json.mapper()
                    .writer()
                    .without(SerializationFeature.INDENT_OUTPUT)
                    .writeValueAsString(this);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String resource(String name) {
        try {
            return IOUtils.resourceToString(name, UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
