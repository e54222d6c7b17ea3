package org.jperftest.verbs;

/** Where receives are posted: a queue pair's own queue, or a shared one. */
public interface ReceiveQueue extends Resource {
    Requests newReceiveRequests(int count);
}
