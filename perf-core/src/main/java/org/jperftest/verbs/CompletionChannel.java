package org.jperftest.verbs;

/** Lets a thread sleep until one of the armed completion queues on this channel has news. */
public interface CompletionChannel extends Resource {
    /**
     * Waits for an event and acknowledges it. Arm, poll once more, and only then wait: a completion
     * that was already queued raises no event.
     *
     * @return false if the time passed without one
     */
    boolean await(int timeoutMillis);
}
