package org.jperftest.verbs.shm;

import org.jperftest.verbs.AddressHandle;

/** An address handle: the way to one process's regions and queue pairs. */
final class ShmAddressHandle extends ShmResource implements AddressHandle {

    final PeerCache peer;

    ShmAddressHandle(ShmDevice device, PeerCache peer) {
        super(device, "address handle");
        this.peer = peer;
    }

    @Override
    public void close() {
        closed = true;
    }
}
