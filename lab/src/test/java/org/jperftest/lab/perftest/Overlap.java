package org.jperftest.lab.perftest;

import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.DynamicTest;

/** Runs several cases at a time, since they spend most of theirs asleep or starting a JVM. */
final class Overlap {
    private final ExecutorService threads;
    private final List<DynamicTest> tests = new ArrayList<>();

    Overlap(int atOnce) {
        threads = Executors.newFixedThreadPool(atOnce, Thread.ofPlatform().daemon().factory());
    }

    void add(String name, Runnable test) {
        Future<?> run = threads.submit(test);
        tests.add(
                dynamicTest(
                        name,
                        () -> {
                            try {
                                run.get();
                            } catch (ExecutionException e) {
                                throw e.getCause();
                            }
                        }));
    }

    /** One test per case, which waits for it. */
    List<DynamicTest> tests() {
        threads.shutdown();
        return tests;
    }
}
