package org.jperftest.verbs.shm;

import org.jperftest.verbs.Destination;
import org.jperftest.verbs.Opcode;
import org.jspecify.annotations.Nullable;

/** One request, as laid out by its user or as kept in a send queue. */
final class WorkRequest {
    final Pieces pieces;
    long id;
    Opcode opcode = Opcode.SEND;
    boolean signalled;
    boolean inline;
    int immediate;
    long remoteAddress;
    int remoteKey;
    long addOrCompare;
    long swap;
    @Nullable Destination destination;

    private WorkRequest(int pieces) {
        this.pieces = new Pieces(pieces);
    }

    static WorkRequest[] array(int count, int pieces) {
        var requests = new WorkRequest[count];
        for (int i = 0; i < count; i++) {
            requests[i] = new WorkRequest(pieces);
        }
        return requests;
    }

    void setAll(WorkRequest other) {
        pieces.setAll(other.pieces);
        id = other.id;
        opcode = other.opcode;
        signalled = other.signalled;
        inline = other.inline;
        immediate = other.immediate;
        remoteAddress = other.remoteAddress;
        remoteKey = other.remoteKey;
        addOrCompare = other.addOrCompare;
        swap = other.swap;
        destination = other.destination;
    }

    boolean isSend() {
        return opcode == Opcode.SEND || opcode == Opcode.SEND_WITH_IMMEDIATE;
    }

    boolean isAtomic() {
        return opcode == Opcode.FETCH_AND_ADD || opcode == Opcode.COMPARE_AND_SWAP;
    }

    /** Whether data comes back into its pieces. */
    boolean fetches() {
        return opcode == Opcode.READ || isAtomic();
    }
}
