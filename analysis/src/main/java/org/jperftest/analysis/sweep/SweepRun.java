package org.jperftest.analysis.sweep;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jperftest.api.Node;
import org.jperftest.api.NodeOptions;
import org.jperftest.api.Outcome;
import org.jperftest.api.TestSpec;
import org.jperftest.cli.Cli;
import org.jperftest.cli.Interrupt;
import org.jperftest.report.Json;
import org.jperftest.report.OutputFile;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flags;
import org.jperftest.spec.TestKind;
import picocli.CommandLine.Command;

/**
 * The program of a sweep's child JVM: {@code TOOL --NAME[=VALUE]... --json FILE (HOST |
 * --loopback)}. Unlike the tool, it writes its problem to the file even if it never had a device.
 */
@Command(name = "sweep-run")
final class SweepRun implements Callable<Integer> {
    private final TestKind kind;
    private final Map<String, String> flags = new LinkedHashMap<>();
    private final Path file;
    private final String target;

    private SweepRun(List<String> words) {
        kind = TestKind.named(words.getFirst()).orElseThrow();
        for (String option : words.subList(1, words.size() - 3)) {
            String[] nameAndValue = option.substring("--".length()).split("=", 2);
            flags.put(nameAndValue[0], nameAndValue.length > 1 ? nameAndValue[1] : "true");
        }
        file = Path.of(words.get(words.size() - 2));
        target = words.getLast();
    }

    public static void main(String[] args) {
        Cli.main(new SweepRun(List.of(args)), new String[0]);
    }

    @Override
    public Integer call() {
        OutputFile output = OutputFile.checked(file);
        Outcome outcome;
        try {
            outcome = run();
            output.write(Json.write(outcome.result()));
        } catch (Failure withoutResult) {
            output.write(Json.write(Map.of("problem", withoutResult.problem())));
            throw withoutResult;
        }
        return outcome.requirePassed().status().code();
    }

    private Outcome run() {
        TestSpec spec = TestSpec.of(kind, flags);
        try (Node node = Node.open(NodeOptions.defaults().stopWhen(Interrupt.watch()))) {
            if (target.equals("--loopback")) {
                return node.loopback(spec);
            }
            int port = spec.settings().get(Flags.PORT);
            return node.run(spec, InetSocketAddress.createUnresolved(target, port));
        }
    }
}
