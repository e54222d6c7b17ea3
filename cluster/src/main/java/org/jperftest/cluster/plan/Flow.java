package org.jperftest.cluster.plan;

import org.jperftest.api.TestSpec;
import org.jperftest.spec.TestKind;

/**
 * One test between two nodes.
 *
 * @param rail the position of the port among each node's fabric ports
 * @param from whose data is measured; in a latency test, who posts
 */
public record Flow(TestSpec test, int rail, int from, int to) {
    public Schedule.Pair pair() {
        return new Schedule.Pair(from, to);
    }

    public int client() {
        return pulls() ? to : from;
    }

    public int server() {
        return pulls() ? from : to;
    }

    /** Whether the measured data runs from the server to the client. */
    private boolean pulls() {
        return test.kind() == TestKind.READ_BW;
    }
}
