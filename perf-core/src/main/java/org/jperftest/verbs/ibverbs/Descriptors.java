package org.jperftest.verbs.ibverbs;

import static org.jperftest.verbs.ibverbs.NativeFunction.FCNTL;
import static org.jperftest.verbs.ibverbs.NativeFunction.POLL;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jperftest.bindings.libc_h;
import org.jperftest.bindings.pollfd;

/** Bounded waits on event descriptors, whose plain reads Java could not interrupt. */
final class Descriptors {
    private static final long NANOS_PER_MILLI = 1_000_000;

    private Descriptors() {}

    static void makeNonBlocking(int descriptor) {
        FCNTL.require("set up an event channel", descriptor, libc_h.F_SETFL(), libc_h.O_NONBLOCK());
    }

    /**
     * Sleeps until there may be something to read; a signal wakes it too.
     *
     * @param deadline on the scale of {@link System#nanoTime}
     * @return false, at once, if the deadline has passed
     */
    static boolean await(long deadline, int... descriptors) {
        long nanos = deadline - System.nanoTime();
        if (nanos <= 0) {
            return false;
        }
        poll(Math.min(Math.ceilDiv(nanos, NANOS_PER_MILLI), Integer.MAX_VALUE), descriptors);
        return true;
    }

    private static void poll(long millis, int... descriptors) {
        try (var arena = Arena.ofConfined()) {
            MemorySegment wanted = pollfd.allocateArray(descriptors.length, arena);
            for (int i = 0; i < descriptors.length; i++) {
                pollfd.fd(pollfd.asSlice(wanted, i), descriptors[i]);
                pollfd.events(pollfd.asSlice(wanted, i), (short) libc_h.POLLIN());
            }
            int ready = POLL.callInt(wanted.address(), descriptors.length, millis);
            if (ready < 0 && Errno.last() != libc_h.EINTR()) {
                throw POLL.failure("wait for an event", Errno.last());
            }
        }
    }
}
