package org.jperftest.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.verbs.CompletionStatus.SUCCESS;
import static org.jperftest.verbs.Transport.GRH_BYTES;
import static org.jperftest.verbs.Transport.UD;

import java.net.InetAddress;
import org.junit.jupiter.api.Test;

/** Multicast groups through rdma_cm. */
abstract class MulticastContract extends ContractPart {
    private static final InetAddress FIRST = InetAddress.ofLiteral("239.1.2.3");
    private static final InetAddress SECOND = InetAddress.ofLiteral("239.1.2.4");

    MulticastContract(Subject subject) {
        super(subject);
    }

    private record Member(MulticastEndpoint endpoint, End end) {
        MulticastEndpoint.Group join(InetAddress group) {
            return endpoint.join(group, Polled.DEADLINE);
        }
    }

    private Member member() {
        subject.assumeNo(Subject.Gap.MULTICAST);
        MulticastEndpoint endpoint =
                subject.connectionManager()
                        .openMulticast(subject.address(), FIRST, Polled.DEADLINE);
        Device device = owned.push(endpoint.openDevice());
        return new Member(owned.push(endpoint), new End(device, UD, endpoint::createQueuePair));
    }

    @Test
    void aDatagramReachesTheMembersOfItsGroupAndNoOthers() {
        Member sender = member();
        Member both = member();
        Member one = member();
        MulticastEndpoint.Group first = sender.join(FIRST);
        MulticastEndpoint.Group second = sender.join(SECOND);
        assertThat(first.gid()).isNotEqualTo(second.gid()).isEqualTo(both.join(FIRST).gid());
        both.join(SECOND);
        one.join(FIRST);

        one.end.receive(1, 0, 1000);
        sender.end.sends.destination(0, second.destination());
        sender.end.expectToReach(both.end);
        Polled.none(one.end.received);

        sender.end.sends.destination(0, first.destination());
        sender.end.expectToReach(both.end);
        Polled.from(one.end.received).expect(1, SUCCESS);
        assertThat(one.end.bytes(GRH_BYTES, 100)).isEqualTo(sender.end.bytes(0, 100));

        one.endpoint.close();
        sender.end.expectToReach(both.end);
    }
}
