package org.jperftest.verbs;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.verbs.CompletionStatus.SUCCESS;
import static org.jperftest.verbs.Transport.RC;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Writes, reads and atomics. */
abstract class OneSidedContract extends ContractPart {
    OneSidedContract(Subject subject) {
        super(subject);
    }

    @ParameterizedTest
    @EnumSource(names = {"RC", "UC"})
    void aWriteChangesExactlyItsTargetAndConsumesNoReceive(Transport transport) {
        connect(transport);
        for (int size : new int[] {1, 8, 9, 5000}) {
            byte[] message = near.fill(size);
            far.memory.segment().fill((byte) 0);
            far.receive(1, 0, 1);
            near.aimAt(far.memory, 101);
            near.post(2, Opcode.WRITE, size);
            Polled.from(near.sent).expect(2, SUCCESS);
            near.post(3, Opcode.SEND, 0);
            Polled.from(near.sent).expect(3, SUCCESS);
            assertThat(Polled.from(far.received).expect(1, SUCCESS).announcesWrite()).isFalse();
            assertThat(far.bytes(0, 101)).containsOnly(0);
            assertThat(far.bytes(101, size + 8)).isEqualTo(Arrays.copyOf(message, size + 8));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"RC", "UC"})
    void aWriteWithImmediateDataIsAnnounced(Transport transport) {
        subject.assumeNo(Subject.Gap.IMMEDIATE_DATA);
        connect(transport);
        for (int size : new int[] {3000, 0}) {
            byte[] message = near.fill(size);
            far.queuePair.newReceiveRequests(1).post(0, 1);
            near.aimAt(far.memory, End.BYTES - 3000);
            near.sends.immediate(0, -size - 2);
            near.post(1, Opcode.WRITE_WITH_IMMEDIATE, size);
            Polled.from(near.sent).expect(1, SUCCESS);
            Polled announced = Polled.from(far.received).expect(0, SUCCESS);
            assertThat(announced.announcesWrite()).isTrue();
            assertThat(announced.immediate()).contains(-size - 2);
            assertThat(announced.bytes()).isEqualTo(size);
            assertThat(far.bytes(End.BYTES - 3000, size)).isEqualTo(message);
        }
    }

    @Test
    void anAnnouncedWriteWaitsForAReceive() {
        subject.assumeNo(Subject.Gap.IMMEDIATE_DATA);
        connect(RC);
        byte[] message = near.fill(40);
        near.aimAt(far.memory, 0);
        near.prepare(1, Opcode.WRITE_WITH_IMMEDIATE, 40).flags(0, true, true);
        near.sends.post(0, 1);
        near.fill(40);
        Polled.none(near.sent);
        far.receive(2, 1000, 1);
        Polled.from(near.sent).expect(1, SUCCESS);
        Polled.from(far.received).expect(2, SUCCESS);
        assertThat(far.bytes(0, 40)).isEqualTo(message);
    }

    @Test
    void aWriteGathersAndAReadScatters() {
        connect(RC);
        assumeTrue(
                near.device.info().maxReadPieces() > 1, subject.device() + " reads into one SGE");
        byte[] source = near.fill(3000);
        near.aimAt(far.memory, 7);
        transferHalvesSwapped(Opcode.WRITE, 0);
        assertThat(far.bytes(7, 1000)).isEqualTo(Arrays.copyOfRange(source, 2000, 3000));
        transferHalvesSwapped(Opcode.READ, 10_000);
        assertThat(near.bytes(10_000, 3001)).isEqualTo(Arrays.copyOf(source, 3001));
        Polled.none(far.received, far.sent);
    }

    private void transferHalvesSwapped(Opcode opcode, long offset) {
        near.prepare(1, opcode, 0);
        near.sends.piece(0, 0, near.memory, offset + 2000, 1000);
        near.sends.piece(0, 1, near.memory, offset, 2000);
        near.sends.pieceCount(0, 2);
        near.sends.post(0, 1);
        Polled.from(near.sent).expect(1, SUCCESS);
    }

    @Test
    void readsAMegabyteFromMemoryThatAllowsNothingElse() {
        connect(RC);
        int size = 1 << 20;
        MemoryRegion source = far.device.allocate(size, Set.of(Access.REMOTE_READ));
        MemoryRegion sink =
                near.device.allocate(size, Set.of(Access.LOCAL_WRITE, Access.RELAXED_ORDERING));
        End.fill(source, 5000);
        source.segment().set(JAVA_LONG, size - 8, -1);
        near.aimAt(source, 0);
        near.prepare(1, Opcode.READ, 0).buffer(0, sink, 0, size);
        near.sends.post(0, 1);
        Polled.from(near.sent).expect(1, SUCCESS);
        assertThat(sink.segment().mismatch(source.segment())).isEqualTo(-1);
    }

    @Test
    void aRemoteRightToWriteImpliesTheLocalOne() {
        connect(RC);
        MemoryRegion sink = near.device.allocate(4096, Set.of(Access.REMOTE_WRITE));
        byte[] source = far.fill(8);
        near.aimAt(far.memory, 0);
        near.prepare(1, Opcode.READ, 0).buffer(0, sink, 0, 8);
        near.sends.post(0, 1);
        Polled.from(near.sent).expect(1, SUCCESS);
        assertThat(End.bytes(sink, 0, 8)).isEqualTo(source);
    }

    @Test
    void atomicsReturnWhatWasThere() {
        connect(RC);
        assumeTrue(near.device.info().atomics(), subject.device() + " has no atomics");
        MemorySegment word = far.memory.segment().asSlice(64, 8);
        word.set(JAVA_LONG, 0, 40);
        assertThat(atomic(Opcode.FETCH_AND_ADD, 1L << 40, 0)).isEqualTo(40);
        assertThat(atomic(Opcode.FETCH_AND_ADD, -(1L << 40) + 2, 0)).isEqualTo((1L << 40) + 40);
        assertThat(atomic(Opcode.COMPARE_AND_SWAP, 41, 7)).isEqualTo(42);
        assertThat(atomic(Opcode.COMPARE_AND_SWAP, 42, Long.MIN_VALUE)).isEqualTo(42);
        assertThat(word.get(JAVA_LONG, 0)).isEqualTo(Long.MIN_VALUE);
    }

    private long atomic(Opcode opcode, long operand, long swap) {
        near.sends.atomic(
                0, far.memory.remoteAddress() + 64, far.memory.remoteKey(), operand, swap);
        near.post(1, opcode, Long.BYTES);
        Polled.from(near.sent).expect(1, SUCCESS);
        return near.memory.segment().get(JAVA_LONG, 0);
    }
}
