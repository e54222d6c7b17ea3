package org.jperftest.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The loops on pools that the processor sees only through a copy, as it does a GPU's. */
class PoolMemoryTest {
    private static final int MESSAGES = 700;

    private record Staged(MemoryRegion region, MemorySegment view) implements PoolMemory {
        @Override
        public void publish(long offset, long bytes) {
            MemorySegment.copy(view, offset, region.segment(), offset, bytes);
        }

        @Override
        public void fetch(long offset, long bytes) {
            MemorySegment.copy(region.segment(), offset, view, offset, bytes);
        }
    }

    @ParameterizedTest
    @EnumSource
    void everyMessageIsCheckedThroughPublishAndFetch(TestKind kind) {
        for (Level level : List.of(Level.AUTO, Level.SEQUENCE, Level.FULL)) {
            Tally counts = run(kind, level);
            assertThat(counts.withoutBytes())
                    .as("%s", level)
                    .isEqualTo(new Tally(counts.checked(), 0, 0, 0, 0, 0, 0, null));
            assertThat(counts.checked()).isGreaterThanOrEqualTo(MESSAGES);
        }
    }

    private static Tally run(TestKind kind, Level level) {
        Plan plan =
                Plan.of(
                        Given.settings(kind, "pool-memory=1M validate=" + level),
                        true,
                        Plan.PeerTraits.JPERFTEST);
        try (Arena arena = Arena.ofShared();
                Device device = Devices.open(Devices.SHARED_MEMORY)) {
            PoolAllocator staged =
                    (on, bytes, access, _, owner) ->
                            new Staged(
                                    owner.push(on.allocate(bytes, access)),
                                    arena.allocate(bytes, 4096));
            var test =
                    new WarmupPlan(plan, kind.operation() == TestKind.Operation.ATOMIC ? 8 : 3000);
            try (var pair =
                    new WarmupPair(
                            new Warmup.Port(device, 1, LocalPaths.connector(device)),
                            test,
                            staged,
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
