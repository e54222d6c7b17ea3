package org.jperftest.rping;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class PingPayloadTest {
    private final PingPayload payload = new PingPayload();

    private MemorySegment written(int size, long ping) {
        var memory = MemorySegment.ofArray(new byte[size]).fill((byte) 1);
        payload.write(memory, 0, size, ping);
        return memory;
    }

    @Test
    void isStocks() {
        assertThat(written(64, 0).getString(0))
                .isEqualTo("rdma-ping-0: ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqr");
        assertThat(written(23, 56).getString(0)).isEqualTo("rdma-ping-56: yzABCDEF");
    }

    @Test
    void itsCounterWrapsAndIsCutAsStocks() {
        assertThat(written(23, Integer.MAX_VALUE).getString(0)).isEqualTo("rdma-ping-2147483647: ");
        assertThat(written(23, 1L << 31).getString(0)).isEqualTo("rdma-ping--2147483648:");
    }

    @Property(seed = "1", tries = 200)
    void noEarlierPingPassesForIt(
            @ForAll @IntRange(min = 23, max = 65535) int size,
            @ForAll @LongRange(max = 1L << 34) long ping,
            @ForAll @IntRange(min = 1, max = 1000) int later) {
        MemorySegment memory = written(size, ping);
        assertThat(payload.matches(memory, 0, size, ping, true)).isTrue();
        assertThat(payload.matches(memory, 0, size, ping + later, false)).isFalse();
    }

    @Test
    void theFullCheckSeesAnyByteAndTheShortOneBothEnds() {
        int size = 200;
        for (int at = 0; at < size; at++) {
            MemorySegment memory = written(size, 7);
            memory.set(JAVA_BYTE, at, (byte) '#');
            boolean middle = at >= "rdma-ping-7: ".length() && at < size - 9;
            assertThat(payload.matches(memory, 0, size, 7, true)).isFalse();
            assertThat(payload.matches(memory, 0, size, 7, false)).as("%d", at).isEqualTo(middle);
        }
    }

    @Test
    void aPeersBytesStayTextAndNeedNoNul() {
        var memory = MemorySegment.ofArray(new byte[] {'a', 0x1b, '\n', (byte) 0x9b, 'z'});
        assertThat(PingPayload.text(memory, 0, 5)).isEqualTo("a???z");
    }
}
