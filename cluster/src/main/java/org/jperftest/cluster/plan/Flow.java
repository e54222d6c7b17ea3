package org.jperftest.cluster.plan;

import java.util.List;
import org.jperftest.api.TestSpec;
import org.jperftest.spec.TestKind;

/**
 * One test between two nodes.
 *
 * @param rail the position of the port among each node's fabric ports
 * @param from whose data is measured; in a latency test, who posts
 * @param label the flow label that fixes its path; 0 for none
 */
public record Flow(TestSpec test, int rail, int from, int to, int label) {
    public Flow(TestSpec test, int rail, int from, int to) {
        this(test, rail, from, to, 0);
    }

    public Flow withLabel(int other) {
        return new Flow(test, rail, from, to, other);
    }

    /** The test as its nodes run it. */
    public TestSpec labelledTest() {
        return label == 0 ? test : test.flowLabels(List.of(label));
    }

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
