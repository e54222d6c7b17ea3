package org.jperftest.lab.harness;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Prints each test's verdict and time, and ends a run that is stuck. */
final class TestLog implements TestExecutionListener {
    /** JUnit's timeout only interrupts, which a polling loop does not notice. */
    private static final Duration STUCK = Duration.ofMinutes(5);

    private final Runnable afterEachClass;
    private final long runStart = System.nanoTime();
    private final Map<TestIdentifier, Long> starts = new HashMap<>();
    private final List<String> failures = new ArrayList<>();
    private final Thread watchdog = Thread.ofPlatform().daemon().unstarted(this::watch);
    private volatile String current = "";
    private TestPlan plan;
    private int passed;
    private int skipped;

    TestLog(Runnable afterEachClass) {
        this.afterEachClass = afterEachClass;
    }

    @Override
    public void testPlanExecutionStarted(TestPlan plan) {
        this.plan = plan;
        watchdog.start();
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        starts.put(test, System.nanoTime());
        current = name(test);
        watchdog.interrupt();
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        skipped++;
        print("skip", test, ": " + reason);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        switch (result.getStatus()) {
            case SUCCESSFUL -> {
                if (test.isTest()) {
                    passed++;
                    print("ok", test, "");
                }
            }
            case ABORTED ->
                    executionSkipped(test, result.getThrowable().orElseThrow().getMessage());
            case FAILED -> {
                failures.add(name(test));
                print("FAIL", test, "");
                result.getThrowable().orElseThrow().printStackTrace(System.out);
            }
        }
        if (test.getSource().orElse(null) instanceof ClassSource source
                && source.getJavaClass().getEnclosingClass() == null) {
            afterEachClass.run();
        }
    }

    /** Prints the totals, and returns whether some test passed and none failed. */
    boolean summarize() {
        failures.forEach(name -> System.out.println("FAILED " + name));
        System.out.printf(
                "%s: %d passed, %d failed, %d skipped in %.0f s%n",
                Lab.title(), passed, failures.size(), skipped, secondsSince(runStart));
        return passed > 0 && failures.isEmpty();
    }

    private void print(String verdict, TestIdentifier test, String detail) {
        double seconds = secondsSince(starts.getOrDefault(test, System.nanoTime()));
        System.out.printf("%-4s %6.1f s  %s%s%n", verdict, seconds, name(test), detail);
    }

    private String name(TestIdentifier test) {
        return plan.getParent(test)
                        .filter(parent -> parent.getParentId().isPresent())
                        .map(parent -> name(parent) + " > ")
                        .orElse("")
                + test.getDisplayName();
    }

    private void watch() {
        while (true) {
            try {
                Thread.sleep(STUCK);
                break;
            } catch (InterruptedException _) {
                // Another test has begun.
            }
        }
        System.out.println("STUCK " + current);
        Thread.getAllStackTraces()
                .forEach(
                        (thread, frames) -> {
                            System.out.println(thread);
                            List.of(frames).forEach(frame -> System.out.println("\tat " + frame));
                        });
        System.exit(1);
    }

    private static double secondsSince(long start) {
        return (System.nanoTime() - start) / 1e9;
    }
}
