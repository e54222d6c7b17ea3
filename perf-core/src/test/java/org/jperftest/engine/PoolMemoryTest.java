package org.jperftest.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.jperftest.pool.PoolMemory;
import org.jperftest.result.Level;
import org.jperftest.result.Tally;
import org.jperftest.session.LocalPaths;
import org.jperftest.spec.Given;
import org.jperftest.spec.Plan;
import org.jperftest.spec.TestKind;
import org.jperftest.spec.WarmupPlan;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.MemoryRegion;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The loops on pools that the processor sees only through a copy, as it does a GPU's. */
class PoolMemoryTest {
    private static final int MESSAGES = 700;

    private boolean showsWritesLate;
    private long calls;

    /** A copy takes effect only when it is awaited. */
    private final class Staged implements PoolMemory {
        private final MemoryRegion region;
        private final MemorySegment view;
        private final List<Runnable> queued = new ArrayList<>();

        Staged(MemoryRegion region, MemorySegment view) {
            this.region = region;
            this.view = view;
        }

        @Override
        public MemoryRegion region() {
            return region;
        }

        @Override
        public MemorySegment view() {
            return view;
        }

        @Override
        public void publish(long offset, long rowBytes, long pitch, int rows) {
            queue(view, region.segment(), offset, rowBytes, pitch, rows);
        }

        @Override
        public void fetch(long offset, long rowBytes, long pitch, int rows) {
            queue(region.segment(), view, offset, rowBytes, pitch, showsWritesLate ? 0 : rows);
        }

        private void queue(
                MemorySegment from,
                MemorySegment to,
                long offset,
                long bytes,
                long pitch,
                int rows) {
            calls++;
            queued.add(
                    () -> {
                        for (long at = offset; at < offset + rows * pitch; at += pitch) {
                            MemorySegment.copy(from, at, to, at, bytes);
                        }
                    });
        }

        @Override
        public void awaitCopies() {
            calls++;
            queued.forEach(Runnable::run);
            queued.clear();
        }

        @Override
        public boolean fetchAgain(long offset, long bytes) {
            MemorySegment.copy(region.segment(), offset, view, offset, bytes);
            return true;
        }
    }

    @ParameterizedTest
    @EnumSource
    void everyMessageIsCheckedThroughPublishAndFetch(TestKind kind) {
        for (Level level : List.of(Level.AUTO, Level.SEQUENCE, Level.FULL)) {
            assertSound(run(kind, 3000, "pool-memory=1M validate=" + level), level.toString());
        }
    }

    @Test
    void anySizeAndDepthIsSound() {
        var random = new SplittableRandom(23);
        List<TestKind> streams =
                List.of(TestKind.SEND_BW, TestKind.WRITE_BW, TestKind.READ_BW, TestKind.ATOMIC_BW);
        for (int i = 0; i < 60; i++) {
            TestKind kind = streams.get(i % streams.size());
            int bytes = 1 + random.nextInt(1 << random.nextInt(1, 14));
            String flags =
                    "pool-memory=%dK tx-depth=%d qp=%d cq-mod=%d bidirectional=%b%s"
                            .formatted(
                                    1 << random.nextInt(4, 12),
                                    random.nextInt(1, 200),
                                    random.nextInt(1, 4),
                                    random.nextInt(1, 120),
                                    random.nextBoolean(),
                                    random.nextBoolean()
                                            ? ""
                                            : " rx-depth=" + random.nextInt(1, 600));
            assertSound(run(kind, bytes, flags), kind + " of " + bytes + " with " + flags);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aMessageThatShowsOnlyAtASecondLookIsLateAndNotDamaged(TestKind kind) {
        showsWritesLate = true;
        Tally counts = run(kind, 3000, "pool-memory=1M");
        assertThat(counts.withoutBytes())
                .isEqualTo(new Tally(counts.checked(), 0, 0, 0, 0, counts.checked(), 0, 0, null));
        assertThat(counts.checked()).isGreaterThanOrEqualTo(MESSAGES);
    }

    @ParameterizedTest
    @EnumSource(names = {"SEND_BW", "WRITE_BW", "READ_BW", "ATOMIC_BW"})
    void aStreamIsCopiedInBatches(TestKind kind) {
        run(kind, 4096, "");
        assertThat(calls).isLessThan(MESSAGES / 10);
    }

    private static void assertSound(Tally counts, String test) {
        assertThat(counts.withoutBytes())
                .as(test)
                .isEqualTo(new Tally(counts.checked(), 0, 0, 0, 0, 0, 0, 0, null));
        assertThat(counts.checked()).as(test).isGreaterThanOrEqualTo(MESSAGES);
    }

    private Tally run(TestKind kind, int messageBytes, String flags) {
        String all =
                ("use_cuda=0 " + flags).strip()
                        + (kind == TestKind.WRITE_LAT ? " write_with_imm=true" : "");
        Plan plan = Plan.of(Given.settings(kind, all), true, Plan.PeerTraits.JPERFTEST);
        try (Arena arena = Arena.ofShared();
                Device device = Devices.open(Devices.SHARED_MEMORY)) {
            PoolAllocator staged =
                    (on, bytes, access, _, owner) ->
                            new Staged(
                                    owner.push(on.allocate(bytes, access)),
                                    arena.allocate(bytes, 4096));
            var test =
                    new WarmupPlan(
                            plan, kind.operation() == TestKind.Operation.ATOMIC ? 8 : messageBytes);
            try (var pair =
                    new WarmupPair(
                            new Warmup.Port(device, 1, staged, LocalPaths.connector(device)),
                            test,
                            null,
                            new Patient())) {
                return pair.run(RunLimit.count(MESSAGES, RunLimit.Use.MEASURED));
            }
        }
    }

    private static final class Patient implements RunPeer {
        @Override
        public void check() {}

        @Override
        public boolean stopRequested() {
            return false;
        }
    }
}
