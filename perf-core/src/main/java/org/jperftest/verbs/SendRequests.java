package org.jperftest.verbs;

/** Requests for a send queue. A new one is an unsignalled {@link Opcode#SEND}. */
public interface SendRequests extends Requests {
    void opcode(int request, Opcode opcode);

    /**
     * Sets the send flags.
     *
     * @param signalled whether it reports its completion. An unsignalled request keeps its place in
     *     the queue until a later signalled one has been polled
     * @param inline whether the data is copied at the post, within {@link QueuePair#inlineBytes}
     */
    void flags(int request, boolean signalled, boolean inline);

    /** The immediate data, in host order. */
    void immediate(int request, int value);

    /** The target of a write or read. */
    void remote(int request, long address, int key);

    /** The target and operands of an atomic. */
    void atomic(int request, long address, int key, long addOrCompare, long swap);

    void destination(int request, Destination destination);
}
