package org.jperftest.verbs.shm;

import org.jperftest.verbs.Resource;

/** Something that was made on one opening of shm0. */
abstract class ShmResource implements Resource {
    final ShmDevice device;
    volatile boolean closed;
    private final String noun;

    ShmResource(ShmDevice device, String noun) {
        this.device = device;
        this.noun = noun;
    }

    final void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The " + noun + " is closed.");
        }
    }
}
