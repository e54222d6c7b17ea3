package org.jperftest.lab.perftest;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jperftest.lab.harness.Lab;

/** What simnic says that a process has posted and harmed, which can be read even after a kill. */
record Injected(Path file) {
    static Injected create() {
        return new Injected(Running.newResultFile());
    }

    End watching(End end) {
        return end.env("SIMNIC_STATS_FILE", file);
    }

    long messages() {
        return count(0);
    }

    long faults() {
        return count(2);
    }

    /**
     * Waits for so many messages, and then for two heartbeats, which tell each end what the other
     * has seen.
     */
    void awaitMessages(long messages, Running client) {
        Lab.await(
                messages + " messages",
                () -> messages() >= messages,
                client.hasEnded(),
                client.output());
        LockSupport.parkNanos(1_000_000_000);
    }

    /** The file has eight numbers for each queue pair: messages, bytes, faults and padding. */
    private long count(int field) {
        try {
            var numbers =
                    ByteBuffer.wrap(Files.exists(file) ? Files.readAllBytes(file) : new byte[0])
                            .order(ByteOrder.nativeOrder())
                            .asLongBuffer();
            return IntStream.range(0, numbers.limit() / 8)
                    .mapToLong(qp -> numbers.get(8 * qp + field))
                    .sum();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
