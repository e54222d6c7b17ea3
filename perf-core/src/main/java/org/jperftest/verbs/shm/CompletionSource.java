package org.jperftest.verbs.shm;

/** A send or receive queue, which keeps its completions until its completion queue fetches them. */
interface CompletionSource {
    /** Fills the batch from {@code filled} on, and returns how far it is filled then. */
    int drain(Completion[] batch, int filled);

    /** How many completions it has had so far, fetched or not. */
    long completions();
}
