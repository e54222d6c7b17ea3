package org.jperftest.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jperftest.verbs.CompletionStatus.LOC_LEN_ERR;
import static org.jperftest.verbs.CompletionStatus.LOC_PROT_ERR;
import static org.jperftest.verbs.CompletionStatus.LOC_QP_OP_ERR;
import static org.jperftest.verbs.CompletionStatus.REM_ACCESS_ERR;
import static org.jperftest.verbs.CompletionStatus.REM_INV_REQ_ERR;
import static org.jperftest.verbs.CompletionStatus.REM_OP_ERR;
import static org.jperftest.verbs.CompletionStatus.RETRY_EXC_ERR;
import static org.jperftest.verbs.CompletionStatus.SUCCESS;
import static org.jperftest.verbs.CompletionStatus.WR_FLUSH_ERR;
import static org.jperftest.verbs.Transport.RC;
import static org.jperftest.verbs.Transport.UC;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Requests that complete with an error. Where adapters differ, each of their statuses passes. */
abstract class ErrorContract extends ContractPart {
    ErrorContract(Subject subject) {
        super(subject);
    }

    @ParameterizedTest
    @EnumSource(names = {"WRITE", "READ", "FETCH_AND_ADD"})
    void aWrongKeyIsRefused(Opcode opcode) {
        connect(RC);
        expectFailure(
                opcode, far.memory.remoteAddress(), far.memory.remoteKey() ^ 1, REM_ACCESS_ERR);
    }

    @ParameterizedTest
    @CsvSource({"WRITE, -1", "WRITE, 65529", "READ, 65529", "COMPARE_AND_SWAP, 65536"})
    void anAddressOutsideTheRegionIsRefused(Opcode opcode, long offset) {
        connect(RC);
        expectFailure(
                opcode,
                far.memory.remoteAddress() + offset,
                far.memory.remoteKey(),
                REM_ACCESS_ERR);
    }

    @ParameterizedTest
    @CsvSource({"WRITE, REMOTE_WRITE", "READ, REMOTE_READ", "FETCH_AND_ADD, REMOTE_ATOMIC"})
    void aRegionWithoutTheRightIsRefused(Opcode opcode, Access right) {
        connect(RC);
        var others = EnumSet.copyOf(End.ALL);
        others.remove(right);
        MemoryRegion target = far.device.allocate(4096, others);
        expectFailure(opcode, target.remoteAddress(), target.remoteKey(), REM_ACCESS_ERR);
        assertThat(End.bytes(target, 0, 8)).containsOnly(0);
    }

    @Test
    void aQueuePairWithoutTheRightRefuses() {
        connect(RC, (_, spec) -> spec.withRemoteAccess(Set.of()));
        expectFailure(
                Opcode.WRITE,
                far.memory.remoteAddress(),
                far.memory.remoteKey(),
                REM_INV_REQ_ERR,
                REM_ACCESS_ERR);
    }

    @Test
    void aRegionOfAnotherProtectionDomainIsRefused() {
        subject.assumeNo(Subject.Gap.PROTECTION_DOMAIN);
        connect(RC);
        MemoryRegion foreign = open().allocate(4096, End.ALL);
        expectFailure(Opcode.WRITE, foreign.remoteAddress(), foreign.remoteKey(), REM_ACCESS_ERR);
    }

    @Test
    void theKeyOfAClosedRegionIsRefused() {
        connect(RC);
        MemoryRegion target = far.device.allocate(4096, End.ALL);
        long address = target.remoteAddress();
        int key = target.remoteKey();
        near.aimAt(target, 0);
        near.post(1, Opcode.WRITE, 8);
        Polled.from(near.sent).expect(1, SUCCESS);
        target.close();
        expectFailure(Opcode.WRITE, address, key, REM_ACCESS_ERR);
    }

    /** Checks the status, that nothing was written, and that the error state follows. */
    private void expectFailure(Opcode opcode, long address, int key, CompletionStatus... anyOf) {
        subject.assumeNo(Subject.Gap.REMOTE_ERRORS);
        if (opcode != Opcode.WRITE && opcode != Opcode.READ) {
            assumeAtomics();
        }
        near.fill(8);
        if (opcode == Opcode.WRITE || opcode == Opcode.READ) {
            near.sends.remote(0, address, key);
        } else {
            near.sends.atomic(0, address, key, 1, 1);
        }
        // An error is reported even for an unsignalled request.
        near.prepare(1, opcode, 8).flags(0, false, false);
        near.sends.post(0, 1);
        Polled failed = Polled.from(near.sent).expect(1, anyOf);
        assertThat(failed.queuePair()).isEqualTo(near.queuePair.number());
        assertThatThrownBy(() -> near.sent.requireSuccess(0))
                .isInstanceOf(VerbsException.class)
                .hasMessageContaining(failed.status().name());
        assertThat(Arrays.equals(far.bytes(0, End.BYTES), new byte[End.BYTES])).isTrue();
        near.post(2, Opcode.SEND, 8);
        Polled.from(near.sent).expect(2, WR_FLUSH_ERR);
    }

    @Test
    void aReadNeedsWritableLocalMemory() {
        connect(RC);
        MemoryRegion readOnly = near.device.allocate(4096, Set.of());
        far.fill(8);
        near.aimAt(far.memory, 0);
        near.prepare(1, Opcode.READ, 0).buffer(0, readOnly, 0, 8);
        near.sends.post(0, 1);
        Polled.from(near.sent).expect(1, LOC_PROT_ERR);
        assertThat(End.bytes(readOnly, 0, 8)).containsOnly(0);
    }

    @Test
    void aReceiveNeedsWritableMemory() {
        subject.assumeNo(Subject.Gap.REMOTE_ERRORS);
        connect(RC);
        MemoryRegion readOnly = far.device.allocate(4096, Set.of());
        End.receive(far.queuePair, 1, readOnly, 0, 100);
        near.fill(8);
        near.post(2, Opcode.SEND, 8);
        Polled.from(near.sent).expect(2, REM_OP_ERR, REM_INV_REQ_ERR);
        Polled.from(far.received).expect(1, LOC_PROT_ERR, LOC_QP_OP_ERR, LOC_LEN_ERR);
        assertThat(End.bytes(readOnly, 0, 8)).containsOnly(0);
    }

    @Test
    void aReceiveThatIsTooShortFailsBothEnds() {
        subject.assumeNo(Subject.Gap.REMOTE_ERRORS);
        connect(RC);
        far.receive(1, 0, 99);
        near.fill(100);
        near.post(2, Opcode.SEND, 100);
        Polled.from(near.sent).expect(2, REM_INV_REQ_ERR, REM_OP_ERR);
        Polled.from(far.received).expect(1, LOC_LEN_ERR, LOC_QP_OP_ERR);
        assertThat(far.bytes(99, 8)).containsOnly(0);
    }

    @Test
    void aClosedPeerEndsInRetriesExceededAndTheRestIsFlushed() {
        subject.assumeNo(Subject.Gap.RETRY_LIMIT);
        near = end(RC);
        far = end(RC);
        near.queuePair.connect(End.peering(End.routeTo(far.device), far.queuePair.number(), 10));
        far.queuePair.connect(near.peering());
        near.receive(10, 0, 8);
        near.receive(11, 0, 8);
        far.close();
        SendRequests chain = near.queuePair.newSendRequests(3);
        for (int i = 0; i < 3; i++) {
            chain.id(i, i);
        }
        chain.post(0, 3);
        List<Polled> sends = Polled.from(near.sent, 3);
        sends.get(0).expect(0, RETRY_EXC_ERR);
        sends.get(1).expect(1, WR_FLUSH_ERR);
        sends.get(2).expect(2, WR_FLUSH_ERR);
        List<Polled> receives = Polled.from(near.received, 2);
        receives.get(0).expect(10, WR_FLUSH_ERR);
        receives.get(1).expect(11, WR_FLUSH_ERR);
    }

    @Test
    void aPeerThatNeverConnectsEndsInRetriesExceeded() {
        subject.assumeNo(Subject.Gap.RETRY_LIMIT);
        near = end(RC);
        far = end(RC);
        near.queuePair.connect(End.peering(End.routeTo(far.device), far.queuePair.number(), 10));
        far.receive(1, 0, 8);
        near.post(2, Opcode.SEND, 8);
        Polled.from(near.sent).expect(2, RETRY_EXC_ERR);
    }

    @Test
    void anUnreliableWriterIsNotToldOfAWrongKey() {
        subject.assumeNo(Subject.Gap.SILENT_UC);
        connect(UC);
        near.fill(8);
        near.sends.remote(0, far.memory.remoteAddress(), far.memory.remoteKey() ^ 1);
        near.post(1, Opcode.WRITE, 8);
        Polled.from(near.sent).expect(1, SUCCESS);
        assertThat(far.bytes(0, 8)).containsOnly(0);
    }
}
