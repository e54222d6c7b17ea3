package org.jperftest.verbs.shm;

import org.jperftest.verbs.Destination;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.SendRequests;
import org.jperftest.verbs.Transport;

/** Requests for a send queue. */
final class ShmSendRequests extends ShmRequests implements SendRequests {
    ShmSendRequests(ShmQueuePair queuePair, int count) {
        super(queuePair, count);
    }

    @Override
    public void opcode(int request, Opcode opcode) {
        at(request).opcode = opcode;
    }

    @Override
    public void flags(int request, boolean signalled, boolean inline) {
        WorkRequest target = at(request);
        target.signalled = signalled;
        target.inline = inline;
    }

    @Override
    public void immediate(int request, int value) {
        at(request).immediate = value;
    }

    @Override
    public void remote(int request, long address, int key) {
        requireDatagrams(false);
        WorkRequest target = at(request);
        target.remoteAddress = address;
        target.remoteKey = key;
    }

    @Override
    public void atomic(int request, long address, int key, long addOrCompare, long swap) {
        remote(request, address, key);
        WorkRequest target = at(request);
        target.addOrCompare = addOrCompare;
        target.swap = swap;
    }

    @Override
    public void destination(int request, Destination destination) {
        requireDatagrams(true);
        queuePair.device.own(destination.address(), ShmAddressHandle.class).requireOpen();
        at(request).destination = destination;
    }

    private void requireDatagrams(boolean expected) {
        if ((queuePair.spec().transport() == Transport.UD) != expected) {
            throw new IllegalStateException("UD has destinations; RC and UC have remote memory.");
        }
    }

    @Override
    void enqueue(WorkRequest request) {
        queuePair.sends.post(request);
    }
}
