package org.jperftest.verbs.ibverbs;

import org.jperftest.bindings.libc_h;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.VerbsException;

/** A verbs object on a device, which closes it if its owner has not. */
abstract class DeviceResource implements Resource {
    /** In the order of teardown: each may use those after it. */
    enum Kind {
        QUEUE_PAIR("queue pair", NativeFunction.IBV_DESTROY_QP),
        THREAD_DOMAIN("thread domain", NativeFunction.IBV_DEALLOC_PD),
        SHARED_RECEIVE_QUEUE("shared receive queue", NativeFunction.IBV_DESTROY_SRQ),
        ADDRESS_HANDLE("address handle", NativeFunction.IBV_DESTROY_AH),
        COMPLETION_QUEUE("completion queue", NativeFunction.IBV_DESTROY_CQ),
        COMPLETION_CHANNEL("completion channel", NativeFunction.IBV_DESTROY_COMP_CHANNEL),
        REGION("memory region", NativeFunction.IBV_DEREG_MR);

        private final String noun;
        private final NativeFunction destructor;

        Kind(String noun, NativeFunction destructor) {
            this.noun = noun;
            this.destructor = destructor;
        }
    }

    final IbvDevice device;
    final Kind kind;

    /** The C object, which is valid only while this is open. */
    final long pointer;

    private boolean closed;

    DeviceResource(IbvDevice device, Kind kind, long pointer) {
        this.device = device;
        this.kind = kind;
        this.pointer = pointer;
    }

    final boolean isOpen() {
        return !closed;
    }

    final void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The " + kind.noun + " is closed.");
        }
    }

    /** If the device refuses, this stays open and can be closed again later. */
    @Override
    public final void close() {
        synchronized (device) {
            if (!closed) {
                destroy();
                closed = true;
                device.forget(this);
                release();
            }
        }
    }

    /** Destroys the C object. */
    void destroy() {
        int error = kind.destructor.callInt(pointer);
        if (error != 0) {
            String action = "close a " + kind.noun + " on " + device.name();
            throw Math.abs(error) == libc_h.EBUSY()
                    ? new VerbsException(
                            kind.destructor.describe(action, error),
                            "first close the queues that use it.")
                    : kind.destructor.failure(action, error);
        }
    }

    /** Frees what the device could reach until {@link #destroy}. */
    void release() {}
}
