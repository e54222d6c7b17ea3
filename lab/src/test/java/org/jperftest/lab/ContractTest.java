package org.jperftest.lab;

import java.util.List;
import java.util.Set;
import org.jperftest.lab.harness.Lab;
import org.jperftest.verbs.Subject;
import org.jperftest.verbs.VerbsContract;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.DisabledIfEnvironmentVariable;

/** The verbs contract on the libibverbs path. */
@Tag("simnic")
@Tag("profile")
@Tag("rxe")
@Tag("siw")
@DisabledIfEnvironmentVariable(
        named = "SIMNIC_PROFILE",
        matches = "efa|connectx-(ib|xdr|vf)",
        disabledReason = "the contract needs RC, and one ConnectX stands for all")
class ContractTest extends VerbsContract {
    @Override
    protected Subject subject() {
        if (Lab.isIwarp()) {
            return new Subject(
                    Lab.device(),
                    List.of(Lab.address(), "2001:db8::1"),
                    Set.of(
                            Subject.Gap.CONNECTING_BY_HAND,
                            Subject.Gap.RNR_RETRY,
                            Subject.Gap.EMPTY_RECEIVE,
                            Subject.Gap.IMMEDIATE_DATA,
                            Subject.Gap.REMOTE_ERRORS,
                            Subject.Gap.MULTICAST,
                            Subject.Gap.UNSIGNALLED_PLACE));
        }
        if (!Lab.profile().isEmpty()) {
            return new Subject(
                    Lab.device(),
                    List.of(),
                    Set.of(
                            Subject.Gap.RDMA_CM,
                            Subject.Gap.MULTICAST,
                            Subject.Gap.GRH,
                            Subject.Gap.SILENT_UC,
                            Subject.Gap.SEVERAL_SENDERS,
                            Subject.Gap.OWN_IDENTITY));
        }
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
