package org.jperftest.verbs;

import java.lang.foreign.MemorySegment;

/** Memory that the device may reach. Close it only after the requests that name it are done. */
public interface MemoryRegion extends Resource {
    MemorySegment segment();

    /** The address that a peer gives, with {@link #remoteKey}, to reach the first byte. */
    long remoteAddress();

    int remoteKey();
}
