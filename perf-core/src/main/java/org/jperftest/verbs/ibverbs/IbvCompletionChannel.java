package org.jperftest.verbs.ibverbs;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_ACK_CQ_EVENTS;
import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_CREATE_COMP_CHANNEL;
import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_GET_CQ_EVENT;

import java.lang.foreign.Arena;
import java.util.concurrent.TimeUnit;
import org.jperftest.bindings.ibv_comp_channel;
import org.jperftest.bindings.libc_h;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.CompletionChannel;

/** Acknowledges each event at once, since destroying a queue waits for that without end. */
final class IbvCompletionChannel extends DeviceResource implements CompletionChannel {
    private final int descriptor;

    private IbvCompletionChannel(IbvDevice device, long pointer) {
        super(device, Kind.COMPLETION_CHANNEL, pointer);
        descriptor = NativeMemory.getInt(pointer + ibv_comp_channel.fd$offset());
    }

    static IbvCompletionChannel create(IbvDevice device) {
        String action = "create a completion channel on " + device.name();
        long pointer = IBV_CREATE_COMP_CHANNEL.create(action, device.context);
        try (var undo = new CloseStack()) {
            var channel = undo.push(new IbvCompletionChannel(device, pointer));
            Descriptors.makeNonBlocking(channel.descriptor);
            undo.transfer();
            return channel;
        }
    }

    @Override
    public boolean await(int timeoutMillis) {
        requireOpen();
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
        boolean timeLeft;
        do {
            timeLeft = Descriptors.await(deadline, descriptor);
            if (takeEvent()) {
                return true;
            }
        } while (timeLeft);
        return false;
    }

    private boolean takeEvent() {
        synchronized (device) {
            requireOpen();
            try (var arena = Arena.ofConfined()) {
                long queue = arena.allocate(ADDRESS).address();
                long unusedContext = arena.allocate(ADDRESS).address();
                if (IBV_GET_CQ_EVENT.callInt(pointer, queue, unusedContext) == 0) {
                    IBV_ACK_CQ_EVENTS.call(NativeMemory.getLong(queue), 1);
                    return true;
                }
                if (Errno.last() == libc_h.EAGAIN() || Errno.last() == libc_h.EINTR()) {
                    return false;
                }
                throw IBV_GET_CQ_EVENT.failure("read an event of " + device.name(), Errno.last());
            }
        }
    }
}
