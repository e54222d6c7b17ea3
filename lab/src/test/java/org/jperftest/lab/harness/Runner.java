package org.jperftest.lab.harness;

import static org.junit.platform.engine.discovery.ClassNameFilter.includeClassNamePatterns;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClasspathRoots;
import static org.junit.platform.launcher.TagFilter.includeTags;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * The JVM side of {@code lab/run-tests}: {@code Runner run TAG CLASS-PATTERN}, or {@code Runner
 * select TAG,TAG CLASS-PATTERN} to print the tags that have a test.
 */
public final class Runner {
    private Runner() {}

    public static void main(String[] args) {
        String tag = args[1];
        String pattern = args[2];
        System.setProperty(Lab.TAG_PROPERTY, tag);
        System.exit(args[0].equals("select") ? select(tag, pattern) : run(tag, pattern));
    }

    private static int select(String tags, String pattern) {
        var untagged =
                methods("!simnic & !profile & !simgpu & !gpu & !bundle & !rxe & !siw", pattern);
        for (var method : untagged) {
            System.err.println("Tagged with no device: " + method.getUniqueId());
        }
        Arrays.stream(tags.split(",", -1))
                .filter(tag -> !methods(tag, pattern).isEmpty())
                .forEach(System.out::println);
        return untagged.isEmpty() ? 0 : 1;
    }

    private static int run(String tag, String pattern) {
        Runtime.getRuntime().addShutdownHook(new Thread(Runner::killLeftovers));
        var log = new TestLog(Runner::killLeftovers);
        LauncherFactory.create().execute(request(tag, pattern), log);
        return log.summarize() ? 0 : 1;
    }

    private static List<TestIdentifier> methods(String tags, String pattern) {
        var plan = LauncherFactory.create().discover(request(tags, pattern));
        return plan.getRoots().stream()
                .flatMap(root -> plan.getDescendants(root).stream())
                .filter(test -> test.getSource().orElse(null) instanceof MethodSource)
                .toList();
    }

    private static LauncherDiscoveryRequest request(String tags, String pattern) {
        Path tests = Lab.home().resolve("lab/target/lab-tests.jar");
        return LauncherDiscoveryRequestBuilder.request()
                .selectors(selectClasspathRoots(Set.of(tests)))
                .filters(includeClassNamePatterns(regexes(pattern)), includeTags(tags))
                .configurationParameter("junit.jupiter.execution.timeout.default", "4 m")
                .build();
    }

    /** Commas part alternatives, each matching the start of a class's name; * is any text. */
    private static String[] regexes(String pattern) {
        return Arrays.stream(pattern.split(",", -1))
                .map(
                        glob ->
                                Arrays.stream(glob.split("\\*", -1))
                                        .map(Pattern::quote)
                                        .collect(Collectors.joining(".*", "(.*\\.)?", ".*")))
                .toArray(String[]::new);
    }

    private static void killLeftovers() {
        ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    }
}
