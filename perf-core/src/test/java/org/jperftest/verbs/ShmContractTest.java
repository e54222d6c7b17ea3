package org.jperftest.verbs;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestWatcher;

/** The contract on shm0. The lab runs it on simnic0 and rxe0. */
class ShmContractTest extends VerbsContract {
    @RegisterExtension
    static final TestWatcher LIST_SKIPS =
            new TestWatcher() {
                @Override
                public void testAborted(ExtensionContext test, Throwable reason) {
                    System.out.println(
                            "Skipped " + test.getDisplayName() + ": " + reason.getMessage());
                }
            };

    @Override
    protected Subject subject() {
        return new Subject(
                Devices.SHARED_MEMORY, List.of("127.0.0.1", "::1"), Set.of(Subject.Gap.MULTICAST));
    }
}
