package org.jperftest.lab;

import java.util.List;
import java.util.Set;
import org.jperftest.lab.harness.Lab;
import org.jperftest.verbs.Subject;
import org.jperftest.verbs.VerbsContract;
import org.junit.jupiter.api.Tag;

/** The verbs contract on the libibverbs path. */
@Tag("simnic")
@Tag("rxe")
class ContractTest extends VerbsContract {
    @Override
    protected Subject subject() {
        if (Lab.inGuest()) {
            return new Subject(
                    Lab.device(),
                    List.of(Lab.address(), "2001:db8::1"),
                    Set.of(Subject.Gap.RETRY_LIMIT, Subject.Gap.UNSIGNALLED_PLACE));
        }
        return new Subject(
                Lab.device(),
                List.of(),
                Set.of(
                        Subject.Gap.RDMA_CM,
                        Subject.Gap.MULTICAST,
                        Subject.Gap.GRH,
                        Subject.Gap.SILENT_UC,
                        Subject.Gap.SEVERAL_SENDERS,
                        Subject.Gap.QUEUE_KEY,
                        Subject.Gap.PROTECTION_DOMAIN));
    }
}
