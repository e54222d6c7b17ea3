package org.jperftest.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jperftest.api.Node;
import org.jperftest.result.Host;
import org.jperftest.spec.Given;
import org.jperftest.spec.Observer;
import org.jperftest.spec.Plan;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;

/** The findings of a send-bw client that has not yet run, on a port of 100 Gb/s. */
final class EmptyFindings {
    private EmptyFindings() {}

    static Findings of(String flags) {
        Settings test = Given.settings(TestKind.SEND_BW, flags);
        return new Findings(
                test,
                Plan.of(test, true, Plan.PeerTraits.JPERFTEST),
                host(),
                Observer.NONE,
                new Notices(Observer.NONE));
    }

    private static Host host() {
        try (Node node = Node.open("shm0")) {
            String json =
                    new String(JperftestProtocol.encode(node.host()), UTF_8)
                            .replaceAll("(portGigabitsPerSecond\":)[\\d.]+", "$1100");
            return JperftestProtocol.decode(json.getBytes(UTF_8), Host.class);
        }
    }
}
