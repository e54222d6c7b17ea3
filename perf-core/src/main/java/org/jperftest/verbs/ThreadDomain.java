package org.jperftest.verbs;

/**
 * A promise that the queue pairs made in it are posted to by one thread at a time. A provider that
 * has thread domains then gives them a doorbell of their own, and takes no lock when posting. Close
 * the queue pairs first.
 */
public interface ThreadDomain extends Resource {
    /** Stands for the device's plain protection domain. Queue pairs work alike in it. */
    ThreadDomain NONE = () -> {};
}
