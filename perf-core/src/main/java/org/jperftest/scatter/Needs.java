package org.jperftest.scatter;

import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.Opcode;

/**
 * The most that one message of registered pieces takes, for sizing a queue pair and a bounce pool.
 *
 * @param piecesPerRequest what to give {@link org.jperftest.verbs.QueuePairSpec#withPieces}
 * @param requests the send-queue entries that it holds until it completes
 * @param bounceBytes the bounce memory that it holds until it completes
 */
public record Needs(int piecesPerRequest, int requests, long bounceBytes) {
    /** For a message within the port's {@code max_msg_sz}. */
    public static Needs of(DeviceInfo device, Opcode opcode, int pieces, long bytes) {
        int limit = Math.clamp(pieces, 1, pieceLimit(device, opcode));
        return isSend(opcode)
                ? new Needs(limit, 1, pieces > limit ? bytes : 0)
                : new Needs(limit, Math.max(1, Math.ceilDiv(pieces, limit)), 0);
    }

    static int pieceLimit(DeviceInfo device, Opcode opcode) {
        return opcode == Opcode.READ
                ? Math.clamp(device.maxReadPieces(), 1, device.maxPieces())
                : device.maxPieces();
    }

    static boolean isSend(Opcode opcode) {
        return switch (opcode) {
            case SEND, SEND_WITH_IMMEDIATE -> true;
            case WRITE, WRITE_WITH_IMMEDIATE, READ -> false;
            case FETCH_AND_ADD, COMPARE_AND_SWAP ->
                    throw new IllegalArgumentException("An atomic has no scatter list");
        };
    }
}
