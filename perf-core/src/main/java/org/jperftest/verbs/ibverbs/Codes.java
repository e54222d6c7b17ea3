package org.jperftest.verbs.ibverbs;

import java.util.Set;
import org.jperftest.bindings.ibverbs_h;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;

/** Translates between our API's values and libibverbs' numbers. */
final class Codes {
    private static final int SMALLEST_MTU = 256;

    private Codes() {}

    static int of(Transport transport) {
        return switch (transport) {
            case RC -> ibverbs_h.IBV_QPT_RC();
            case UC -> ibverbs_h.IBV_QPT_UC();
            case UD -> ibverbs_h.IBV_QPT_UD();
        };
    }

    static int of(Opcode opcode) {
        return switch (opcode) {
            case SEND -> ibverbs_h.IBV_WR_SEND();
            case SEND_WITH_IMMEDIATE -> ibverbs_h.IBV_WR_SEND_WITH_IMM();
            case WRITE -> ibverbs_h.IBV_WR_RDMA_WRITE();
            case WRITE_WITH_IMMEDIATE -> ibverbs_h.IBV_WR_RDMA_WRITE_WITH_IMM();
            case READ -> ibverbs_h.IBV_WR_RDMA_READ();
            case FETCH_AND_ADD -> ibverbs_h.IBV_WR_ATOMIC_FETCH_AND_ADD();
            case COMPARE_AND_SWAP -> ibverbs_h.IBV_WR_ATOMIC_CMP_AND_SWP();
        };
    }

    static int of(Set<Access> rights) {
        int flags = 0;
        for (Access right : rights) {
            flags |=
                    switch (right) {
                        case LOCAL_WRITE -> ibverbs_h.IBV_ACCESS_LOCAL_WRITE();
                        case REMOTE_WRITE -> ibverbs_h.IBV_ACCESS_REMOTE_WRITE();
                        case REMOTE_READ -> ibverbs_h.IBV_ACCESS_REMOTE_READ();
                        case REMOTE_ATOMIC -> ibverbs_h.IBV_ACCESS_REMOTE_ATOMIC();
                        case RELAXED_ORDERING -> ibverbs_h.IBV_ACCESS_RELAXED_ORDERING();
                        case ON_DEMAND -> ibverbs_h.IBV_ACCESS_ON_DEMAND();
                    };
        }
        return flags;
    }

    static int mtuBytes(int code) {
        int doublings = code - ibverbs_h.IBV_MTU_256();
        return doublings < 0 ? 0 : SMALLEST_MTU << doublings;
    }

    static int mtuCode(int bytes) {
        for (int code = ibverbs_h.IBV_MTU_256(); code <= ibverbs_h.IBV_MTU_4096(); code++) {
            if (mtuBytes(code) == bytes) {
                return code;
            }
        }
        throw new VerbsException(
                "There is no MTU of " + bytes + " bytes.",
                "choose 256, 512, 1024, 2048 or 4096 (-m).");
    }

    /** The link's nominal rate. The header has no names for these codes of the specification. */
    static double gigabitsPerSecond(int widthCode, int speedCode) {
        int lanes =
                switch (widthCode) {
                    case 1 -> 1;
                    case 2 -> 4;
                    case 4 -> 8;
                    case 8 -> 12;
                    case 16 -> 2;
                    default -> 0;
                };
        double perLane =
                switch (speedCode) {
                    case 1 -> 2.5;
                    case 2 -> 5;
                    case 4, 8 -> 10;
                    case 16 -> 14;
                    case 32 -> 25;
                    case 64 -> 50;
                    case 128 -> 100;
                    default -> 0;
                };
        return lanes * perLane;
    }
}
