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
        if (FCNTL.callInt(descriptor, libc_h.F_SETFL(), libc_h.O_NONBLOCK()) != 0) {
            throw FCNTL.failure("set up an event channel", Errno.last());
        }
    }

    /**
     * Sleeps until there may be something to read; a signal wakes it too.
     *
     * @param deadline on the scale of {@link System#nanoTime}
     * @return false, at once, if the deadline has passed
     */
    static boolean await(int descriptor, long deadline) {
        long nanos = deadline - System.nanoTime();
        if (nanos <= 0) {
            return false;
        }
        long millis = Math.min(Math.ceilDiv(nanos, NANOS_PER_MILLI), Integer.MAX_VALUE);
        try (var arena = Arena.ofConfined()) {
            MemorySegment wanted = pollfd.allocate(arena);
            pollfd.fd(wanted, descriptor);
            pollfd.events(wanted, (short) libc_h.POLLIN());
            if (POLL.callInt(wanted.address(), 1, millis) < 0 && Errno.last() != libc_h.EINTR()) {
                throw POLL.failure("wait for an event", Errno.last());
            }
        }
        return true;
    }
}
