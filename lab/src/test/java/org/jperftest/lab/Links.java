package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Follows every link of an unpacked package: those in its Markdown, with their anchors, and the
 * symbolic ones.
 */
final class Links {
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");

    private Links() {}

    static void assertNoneIsDead(Path home) throws IOException {
        var dead = new ArrayList<String>();
        int followed = 0;
        List<Path> files;
        try (var walk = Files.walk(home)) {
            files = walk.toList();
        }
        for (Path file : files) {
            if (!Files.exists(file)) {
                dead.add(home.relativize(file).toString());
            } else if (file.toString().endsWith(".md")
                    && !file.startsWith(home.resolve("runtime"))) {
                for (MatchResult link : LINK.matcher(Files.readString(file)).results().toList()) {
                    Path target =
                            link.group(1).isEmpty() ? file : file.resolveSibling(link.group(1));
                    followed++;
                    if (!Files.exists(target)
                            || (link.group(2) != null
                                    && !anchors(target).contains(link.group(2)))) {
                        dead.add(home.relativize(file) + ": " + link.group());
                    }
                }
            }
        }
        assertThat(dead).isEmpty();
        assertThat(followed).isGreaterThan(50);
    }

    /** As GitHub makes them of the headings. */
    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.matches("#+ .*"))
                .map(
                        line ->
                                line.replaceFirst("#+ ", "")
                                        .toLowerCase(Locale.ROOT)
                                        .replaceAll("[^\\w -]", "")
                                        .replace(' ', '-'))
                .toList();
    }
}
