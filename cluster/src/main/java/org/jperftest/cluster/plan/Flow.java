package org.jperftest.cluster.plan;

/**
 * One test between two ranks.
 *
 * @param rail the position of the adapter in each node's {@code -d} list
 * @param from whose data is measured; in a latency test, who posts
 */
public record Flow(Workload workload, int rail, int from, int to) {
    public int client() {
        return workload.pulls() ? to : from;
    }

    public int server() {
        return workload.pulls() ? from : to;
    }
}
