package org.jperftest.analysis.sweep;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import org.jperftest.analysis.runs.SweepRecords;
import org.jperftest.cli.ChildJvm;
import org.jperftest.cli.NewJvm;

/** Makes one run in a new JVM, whose server is in that JVM or in a new one of {@code serve}'s. */
record Launcher(
        Class<?> main, Tool tool, SweepPlan plan, SweepFolder folder, BooleanSupplier interrupted) {

    /** Leaves the result, if there is one, in the folder's draft. */
    Attempt run(Combination combination) throws IOException {
        var options = new HashMap<>(plan.fixed());
        options.putAll(combination.options());
        var args = new ArrayList<>(tool.arguments(options));
        if (plan.host() != null) {
            args.add("--fresh-server");
        }
        args.addAll(List.of("--json", folder.draft().toString()));
        args.add(Objects.requireNonNullElse(plan.host(), "--loopback"));

        folder.discardDraft();
        var stderr = new ConcurrentLinkedQueue<String>();
        ProcessBuilder jvm = NewJvm.of(main, List.of(), args).redirectOutput(Redirect.DISCARD);
        try (var child = new ChildJvm(jvm, stderr::add)) {
            // It needs no deadline: every test ends by itself when its peer falls silent.
            child.await(interrupted);
            int exit = child.stop();
            return new Attempt(
                    exit, String.join("\n", stderr) + "\n", SweepRecords.problemIn(folder.draft()));
        }
    }
}
