package org.jperftest.verbs;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jperftest.verbs.Transport.GRH_BYTES;
import static org.jperftest.verbs.Transport.UD;

import org.junit.jupiter.api.AfterEach;

/** What the parts of {@link VerbsContract} share: two ends, and closing them afterwards. */
abstract class ContractPart {
    final Subject subject;
    final CloseStack owned = new CloseStack();
    End near;
    End far;

    ContractPart(Subject subject) {
        this.subject = subject;
    }

    @AfterEach
    final void closeAll() {
        owned.close();
    }

    final Device open() {
        return owned.push(Devices.open(subject.device()));
    }

    final End end(Transport transport) {
        return new End(open(), transport, Device::createQueuePair);
    }

    final void connect(Transport transport) {
        connect(transport, Device::createQueuePair);
    }

    final void connect(Transport transport, End.QueuePairFactory forFarEnd) {
        near = end(transport);
        far = new End(open(), transport, forFarEnd);
        near.connectWith(far);
    }

    static int header(Transport transport) {
        return transport == UD ? GRH_BYTES : 0;
    }

    /** Asserts an error that names its cause and a remedy. */
    static void assertRefused(Runnable action) {
        assertThatThrownBy(action::run)
                .isInstanceOf(VerbsException.class)
                .hasMessageContaining("\nFix: ");
    }
}
