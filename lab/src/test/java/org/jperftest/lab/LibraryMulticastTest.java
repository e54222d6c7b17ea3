package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jperftest.lab.harness.Lab;
import org.jperftest.recipes.mcast.MulticastGroups;
import org.jperftest.recipes.mcast.SegmentFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the multicast example of docs/library.md, from a copy: javac is too slow in the guest. */
@Tag("rxe")
class LibraryMulticastTest {
    private static void example(
            Path folder,
            InetAddress localAddress,
            Duration timeout,
            byte[] ownPosition,
            BooleanSupplier running) {
        var kinds = List.of(InetAddress.ofLiteral("239.1.1.1"), InetAddress.ofLiteral("239.1.1.2"));
        try (var positions = SegmentFile.forWriting(folder.resolve("positions"));
                var weather = SegmentFile.forWriting(folder.resolve("weather"))) {
            var segments = List.of(positions, weather);
            MulticastGroups.Handler publish =
                    (kind, payload) -> segments.get(kind).publish(payload);
            try (var groups = MulticastGroups.join(localAddress, kinds, timeout, publish)) {
                groups.send(0, MemorySegment.ofArray(ownPosition));
                while (running.getAsBoolean()) {
                    groups.poll();
                }
            }
        }
    }

    @Test
    void theCopyIsThePagesExample() throws IOException {
        String page = Files.readString(Lab.home().resolve("docs/library.md"));
        int start = page.indexOf("var kinds");
        Path source =
                Lab.home().resolve("lab/src/test/java/org/jperftest/lab/LibraryMulticastTest.java");
        assertThat(Files.readString(source))
                .containsIgnoringWhitespaces(page.substring(start, page.indexOf("```", start)));
    }

    @Test
    void theExampleSendsItsPositionAndPublishesTheWeather(@TempDir Path folder) {
        var local = InetAddress.ofLiteral(Lab.address());
        var kinds = List.of(InetAddress.ofLiteral("239.1.1.1"), InetAddress.ofLiteral("239.1.1.2"));
        var buffer = MemorySegment.ofArray(new byte[SegmentFile.CAPACITY]);
        var running = new AtomicBoolean(true);
        try (var other =
                        MulticastGroups.join(
                                local,
                                kinds,
                                Lab.DEADLINE,
                                (kind, _) -> assertThat(kind).isZero());
                var weather = SegmentFile.forReading(folder.resolve("weather"))) {
            var simulator =
                    CompletableFuture.runAsync(
                            () -> example(folder, local, Lab.DEADLINE, new byte[3], running::get),
                            task -> Thread.ofPlatform().daemon().start(task));
            try {
                Lab.await("the position", () -> other.poll() == 1);
                other.send(1, MemorySegment.ofArray(new byte[5]));
                Lab.await("the weather", () -> weather.readNewer(buffer) == 5);
            } finally {
                running.set(false);
                simulator.join();
            }
        }
    }
}
