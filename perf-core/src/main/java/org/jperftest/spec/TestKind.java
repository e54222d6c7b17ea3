package org.jperftest.spec;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The eight tests: an operation times a metric. */
public enum TestKind {
    SEND_BW(Operation.SEND, false),
    WRITE_BW(Operation.WRITE, false),
    READ_BW(Operation.READ, false),
    ATOMIC_BW(Operation.ATOMIC, false),
    SEND_LAT(Operation.SEND, true),
    WRITE_LAT(Operation.WRITE, true),
    READ_LAT(Operation.READ, true),
    ATOMIC_LAT(Operation.ATOMIC, true);

    /** What the measured requests do. */
    public enum Operation {
        SEND,
        WRITE,
        READ,
        ATOMIC
    }

    private final Operation operation;
    private final boolean latency;

    TestKind(Operation operation, boolean latency) {
        this.operation = operation;
        this.latency = latency;
    }

    public Operation operation() {
        return operation;
    }

    public boolean isLatency() {
        return latency;
    }

    /** Whether data flows back to the end that posts, which then checks it. */
    public boolean fetches() {
        return operation == Operation.READ || operation == Operation.ATOMIC;
    }

    /** Whether the ends answer each other, so that a sample is half a round trip. */
    public boolean isPingPong() {
        return latency && !fetches();
    }

    /** The command's name, such as {@code send-bw}. */
    public String tool() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The test whose command has this name. */
    public static Optional<TestKind> named(String tool) {
        return Stream.of(values()).filter(kind -> kind.tool().equals(tool)).findAny();
    }

    /** What the tool measures, in one line. */
    public String summary() {
        String requests =
                switch (operation) {
                    case SEND -> "sends";
                    case WRITE -> "RDMA writes";
                    case READ -> "RDMA reads";
                    case ATOMIC -> "atomics";
                };
        return (latency ? "Latency" : "Bandwidth") + " of " + requests + ", each one checked";
    }
}
