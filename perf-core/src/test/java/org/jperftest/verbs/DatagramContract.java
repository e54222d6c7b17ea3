package org.jperftest.verbs;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.verbs.CompletionStatus.LOC_LEN_ERR;
import static org.jperftest.verbs.CompletionStatus.SUCCESS;
import static org.jperftest.verbs.Transport.GRH_BYTES;
import static org.jperftest.verbs.Transport.UD;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What is particular to UD. */
abstract class DatagramContract extends ContractPart {
    DatagramContract(Subject subject) {
        super(subject);
    }

    @Test
    void aReceiverCanAnswerAnUnknownSender() {
        subject.assumeNo(Subject.Gap.GRH);
        connect(UD);
        near.expectToReach(far);
        assertThat(far.received.hasGrh(0)).isTrue();
        assertThat(far.received.sourceQueuePair(0)).isEqualTo(near.queuePair.number());
        MemorySegment grh = far.memory.segment().asSlice(0, GRH_BYTES);
        far.sends.destination(
                0,
                new Destination(
                        far.received.createReplyAddress(0, grh, 1),
                        far.received.sourceQueuePair(0),
                        QueuePairSpec.DEFAULT_QUEUE_KEY));
        far.expectToReach(near);
    }

    @Test
    void oneQueuePairReachesSeveralOthers() {
        connect(UD);
        End third = end(UD);
        third.queuePair.connect(near.peering());
        near.expectToReach(far);
        near.sends.destination(0, near.destinationOf(third));
        near.expectToReach(third);
        assertThat(third.received.sourceQueuePair(0)).isEqualTo(near.queuePair.number());
    }

    @Test
    void concurrentSendersEachGetABufferOfTheirOwn() {
        subject.assumeNo(Subject.Gap.SEVERAL_SENDERS);
        far = end(UD);
        var senders = List.of(end(UD), end(UD), end(UD), end(UD));
        far.queuePair.connect(far.peering());
        for (int i = 0; i < End.DEPTH; i++) {
            far.receive(i, i * 100L, 100);
        }
        senders.parallelStream()
                .forEach(
                        sender -> {
                            sender.queuePair.connect(far.peering());
                            sender.sends.destination(0, sender.destinationOf(far));
                            sender.memory.segment().set(JAVA_LONG, 0, sender.queuePair.number());
                            for (int i = 0; i < End.DEPTH / senders.size(); i++) {
                                sender.post(i, Opcode.SEND, Long.BYTES);
                            }
                        });
        List<Polled> all = Polled.from(far.received, End.DEPTH);
        assertThat(all).extracting(Polled::id).doesNotHaveDuplicates();
        for (Polled polled : all) {
            var payload = ByteBuffer.wrap(far.bytes(polled.id() * 100 + GRH_BYTES, Long.BYTES));
            assertThat(payload.order(ByteOrder.nativeOrder()).getLong()).isEqualTo(polled.source());
        }
    }

    @Test
    void aWrongQueueKeyIsDropped() {
        subject.assumeNo(Subject.Gap.QUEUE_KEY);
        connect(UD);
        Destination right = near.destinationOf(far);
        far.receive(1, 0, 100);
        near.sends.destination(0, new Destination(right.address(), right.queuePair(), 7));
        near.post(2, Opcode.SEND, 10);
        Polled.from(near.sent).expect(2, SUCCESS);
        near.sends.destination(0, right);
        near.post(3, Opcode.SEND, 20);
        assertThat(Polled.from(far.received).bytes()).isEqualTo(GRH_BYTES + 20);
    }

    @Test
    void theSenderDoesNotLearnThatTheReceiverIsGone() {
        connect(UD);
        near.expectToReach(far);
        far.close();
        near.post(1, Opcode.SEND, 10);
        Polled.from(near.sent).expect(1, SUCCESS);
    }

    /** Adapters differ on whether the sender is told. */
    @Test
    void aDatagramLongerThanTheMtuNeverArrives() {
        connect(UD);
        far.receive(1, 0, End.BYTES);
        near.post(2, Opcode.SEND, near.device.port(1).maxMtu() + 1);
        Polled.from(near.sent).expect(2, LOC_LEN_ERR, SUCCESS);
        Polled.none(far.received);
    }
}
