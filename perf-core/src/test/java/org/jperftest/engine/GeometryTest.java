package org.jperftest.engine;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jperftest.spec.TestKind.READ_BW;
import static org.jperftest.spec.TestKind.SEND_BW;
import static org.jperftest.spec.TestKind.WRITE_BW;

import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.jperftest.engine.Geometry.MemoryLimits;
import org.jperftest.result.Depths;
import org.jperftest.spec.Given;
import org.jperftest.spec.Plan;
import org.jperftest.spec.TestKind;
import org.jperftest.testing.Adapters;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GeometryTest {
    private static final int PAGE = 4096;
    private static final long DEFAULT_POOLS = 256L << 20;

    @Property(tries = 2000, seed = "1")
    void poolsFitOrHaveOneSlotAndEveryDepthFitsItsPool(@ForAll long seed) {
        var random = new Random(seed);
        TestKind kind = List.of(SEND_BW, WRITE_BW, READ_BW).get(random.nextInt(3));
        int largest = 1 + random.nextInt(1 << random.nextInt(31));
        long budget = 1 + random.nextLong(1L << random.nextInt(34));
        int queuePairs = 1 + random.nextInt(8);
        int tx = 1 + random.nextInt(1 << random.nextInt(12));
        String flags =
                "iters=100000 pool-memory=%d qp=%d tx-depth=%d rx-depth=%d post_list=%d cq-mod=%d %s"
                        .formatted(
                                budget,
                                queuePairs,
                                tx,
                                1 + random.nextInt(2000),
                                1 + random.nextInt(tx),
                                1 + random.nextInt(1024),
                                random.nextBoolean() ? "bidirectional" : "");
        Geometry geometry = fit(kind, flags, random.nextBoolean(), largest, MemoryLimits.NONE);

        long oneSlot = Math.max(geometry.stride(largest), PAGE);
        if (Math.max(geometry.localBytes(), geometry.exposedBytes()) > oneSlot) {
            assertThat((geometry.localBytes() + geometry.exposedBytes()) * queuePairs)
                    .as(flags)
                    .isLessThanOrEqualTo(budget);
        }
        for (int size : new int[] {1, 1 + random.nextInt(largest), largest}) {
            Depths depths = geometry.depths(size, 1 + random.nextInt(600));
            assertThat(depths.txDepth()).isBetween(1, tx);
            assertThat(depths.cqMod()).isBetween(1, depths.txDepth());
            assertThat(depths.postList()).isBetween(1, depths.txDepth());
            assertThat(depths.recvPostList()).isBetween(1, Math.max(1, depths.rxDepth() / 4));
            if (geometry.plan().posts()) {
                int spare = kind == READ_BW ? requireNonNullElse(depths.spareSlots(), 0) : 0;
                assertThat((depths.txDepth() + spare) * geometry.stride(size))
                        .isLessThanOrEqualTo(geometry.localBytes());
            }
            if (geometry.plan().isTarget()) {
                assertThat(depths.rxDepth() * geometry.stride(size))
                        .isBetween(1L, geometry.exposedBytes());
            }
        }
    }

    @Test
    void theDefaultsAreNotShrunk() {
        assertThat(fit(SEND_BW, "", true, 65536, MemoryLimits.NONE).depths(65536, 512))
                .isEqualTo(new Depths(128, 256, 1, 1, 16, null, false, 64, null));
    }

    @ParameterizedTest
    @CsvSource({
        "WRITE_BW, '', 2047, 100",
        "WRITE_BW, '', 2048, 32",
        "SEND_BW, '', 4096, 16",
        "SEND_BW, '', 8192, 8",
        "SEND_BW, '', 8193, 1",
        "SEND_BW, tx-depth=4, 4096, 4",
        "SEND_BW, cq-mod=100, 4096, 100",
        "SEND_BW, validate=off, 4096, 100",
        "SEND_BW, all, 4096, 100",
        "READ_BW, '', 4096, 100"
    })
    void stampedMessagesOfMediumSizeGetACqeForEach64KiB(
            TestKind kind, String flags, int size, int cqMod) {
        assertThat(fit(kind, flags, true, size, MemoryLimits.NONE).depths(size, 512).cqMod())
                .isEqualTo(cqMod);
    }

    @Test
    void shortWritesGetALongerRingWhereMemoryIsNotScarce() {
        assertThat(fit(WRITE_BW, "", false, 48, MemoryLimits.NONE).exposedSlots(48))
                .isEqualTo(4096);
        assertThat(fit(WRITE_BW, "qp=4", false, 48, MemoryLimits.NONE).exposedSlots(48))
                .isEqualTo(1024);
        assertThat(fit(WRITE_BW, "rx-depth=512", false, 48, MemoryLimits.NONE).exposedSlots(48))
                .isEqualTo(512);
        assertThat(
                        fit(WRITE_BW, "", false, 48, new MemoryLimits(Long.MAX_VALUE, 1 << 20))
                                .depths(48, 512))
                .isEqualTo(new Depths(128, 512, 100, 1, 16, 128, false, null, null));
    }

    @Test
    void aRingFollowsTheSendQueueAndTheSizeUnlessItIsGiven() {
        assertThat(
                        fit(WRITE_BW, "tx-depth=2048", false, 4096, MemoryLimits.NONE)
                                .exposedSlots(4096))
                .isEqualTo(4096);
        assertThat(
                        fit(WRITE_BW, "tx-depth=2048 rx-depth=64", false, 4096, MemoryLimits.NONE)
                                .exposedSlots(4096))
                .isEqualTo(64);
        assertThat(fit(WRITE_BW, "", false, 4096, MemoryLimits.NONE).exposedSlots(4096))
                .isEqualTo(512);
        assertThat(
                        fit(SEND_BW, "rx-depth=512", false, 65536, MemoryLimits.NONE)
                                .exposedSlots(65536))
                .isEqualTo(512);
        assertThat(
                        fit(SEND_BW, "validate=off", false, 65536, MemoryLimits.NONE)
                                .exposedSlots(65536))
                .isEqualTo(512);
    }

    @Test
    void slotsAreRecutForEachSize() {
        Geometry geometry = fit(SEND_BW, "all post_list=64", true, 8 << 20, MemoryLimits.NONE);
        assertThat(geometry.localBytes()).isEqualTo(DEFAULT_POOLS);
        assertThat(geometry.depths(2, 512))
                .isEqualTo(new Depths(128, 512, 64, 64, 16, null, false, null, null));
        assertThat(geometry.depths(8 << 20, 512))
                .isEqualTo(new Depths(32, 256, 32, 32, 16, null, true, 64, null));
    }

    @Test
    void aGibibyteMessageGetsOneSlot() {
        Geometry geometry =
                fit(
                        WRITE_BW,
                        "bidirectional",
                        true,
                        1 << 30,
                        new MemoryLimits(8 << 20, Long.MAX_VALUE));
        assertThat(List.of(geometry.localBytes(), geometry.exposedBytes())).containsOnly(1L << 30);
        assertThat(geometry.depths(1 << 30, 1))
                .isEqualTo(new Depths(1, 1, 1, 1, 1, 1, true, 0, null));
    }

    @Test
    void aPoolOfOneSlotLeavesLessForTheOther() {
        Geometry geometry = fit(SEND_BW, "bidirectional", true, 100 << 20, MemoryLimits.NONE);
        assertThat(geometry.localBytes() + geometry.exposedBytes())
                .isLessThanOrEqualTo(DEFAULT_POOLS);
    }

    @Test
    void poolsLeaveRoomForTheQueuesUnderAMemlockLimit() {
        Geometry geometry =
                fit(SEND_BW, "qp=4", false, 65536, new MemoryLimits(8 << 20, Long.MAX_VALUE));
        assertThat(4 * geometry.exposedBytes()).isBetween(6L << 20, (8L << 20) - (512 << 10));
    }

    @Test
    void aServersCapShrinksThePoolsAndRefusesWhatCannotFit() {
        var room = new MemoryLimits(Long.MAX_VALUE, 16 << 20);
        assertThat(fit(SEND_BW, "pool-memory=100G", false, 1 << 20, room).exposedBytes())
                .isLessThan(16 << 20);
        assertThatThrownBy(() -> fit(SEND_BW, "", false, 16 << 20, room))
                .hasMessageContaining("this server allows 16777216");
        assertThatThrownBy(() -> fit(SEND_BW, "qp=16384", false, Integer.MAX_VALUE, room))
                .hasMessageContaining("this server allows");
    }

    @Test
    void withoutValidationThereIsOneBufferAndTheFullDepth() {
        Geometry geometry = fit(SEND_BW, "validate=off", true, 1 << 30, MemoryLimits.NONE);
        assertThat(geometry.localBytes()).isEqualTo(1 << 30);
        assertThat(geometry.depths(1 << 30, 1).txDepth()).isEqualTo(128);
    }

    private static Geometry fit(
            TestKind kind, String flags, boolean client, int largest, MemoryLimits room) {
        Plan plan = Plan.of(Given.settings(kind, flags), client, Plan.PeerTraits.JPERFTEST);
        return Geometry.fit(plan, Adapters.adapter("mlx5_0"), largest, PAGE, room);
    }
}
