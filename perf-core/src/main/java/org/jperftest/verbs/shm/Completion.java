package org.jperftest.verbs.shm;

/** One entry of a polled batch. It is filled again at each poll. */
final class Completion {
    long id;
    int status;
    int queuePair;
    int byteCount;
    int flags;
    int immediate;
    int source;
}
