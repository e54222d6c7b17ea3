package org.jperftest.verbs;

import java.util.Arrays;
import java.util.Locale;

/** The {@code ibv_wc_status} values, each with what it means and what to try. */
public enum CompletionStatus {
    SUCCESS(0, "the request completed", "nothing needs fixing."),
    LOC_LEN_ERR(
            1,
            "a message was longer than the receive buffer or than the port allows",
            "give both ends the same --size, within the port's limit (see `jperftest devices`)."),
    LOC_QP_OP_ERR(
            2,
            "the request does not fit the queue pair",
            "lower --inline_size or --sge, and check that the connection type has this operation."),
    LOC_EEC_OP_ERR(3, "a reliable-datagram context rejected the request", Remedy.DRIVER),
    LOC_PROT_ERR(
            4,
            "a local buffer lies outside its memory region or lacks a right",
            "keep the region registered until its requests complete; a receive or read needs local"
                    + " write."),
    WR_FLUSH_ERR(
            5,
            "the queue pair had already entered the error state, after an earlier error or a"
                    + " disconnect",
            "look at the peer's output for the first error."),
    MW_BIND_ERR(6, "a memory window could not be bound", Remedy.DRIVER),
    BAD_RESP_ERR(
            7,
            "the peer answered with an unexpected opcode",
            "check that no other queue pair uses this number, and update the firmware on both"
                    + " ends."),
    LOC_ACCESS_ERR(
            8,
            "the peer wrote with immediate data to memory that does not allow it",
            Remedy.SAME_TEST),
    REM_INV_REQ_ERR(
            9,
            "the peer found the request invalid: its receive is too short, or its queue pair"
                    + " forbids the operation",
            Remedy.SAME_TEST),
    REM_ACCESS_ERR(10, "the peer refused the key, address or length", Remedy.SAME_TEST),
    REM_OP_ERR(
            11,
            "the peer could not carry out the request, usually because its receive buffer is not"
                    + " valid",
            "look at the peer's output and its kernel log."),
    RETRY_EXC_ERR(
            12,
            "the peer never acknowledged: it has ended, or packets do not reach it",
            "check that the peer still runs, that both ends use GIDs of one RoCE version that can"
                + " reach each other (-x) and that every switch passes the MTU (-m); on a lossy or"
                + " long link raise -u."),
    RNR_RETRY_EXC_ERR(
            13,
            "the peer posted no receive in time",
            "raise the peer's --rx-depth, and run the same tool on both ends."),
    LOC_RDD_VIOL_ERR(14, "a reliable-datagram domain does not match", Remedy.DRIVER),
    REM_INV_RD_REQ_ERR(15, "the peer rejected a reliable-datagram request", Remedy.DRIVER),
    REM_ABORT_ERR(
            16, "the peer aborted the operation", "look at the peer's output and its kernel log."),
    INV_EECN_ERR(17, "a reliable-datagram context number is not valid", Remedy.DRIVER),
    INV_EEC_STATE_ERR(18, "a reliable-datagram context is in the wrong state", Remedy.DRIVER),
    FATAL_ERR(
            19,
            "the adapter had a fatal error",
            "read the kernel log (dmesg), then reload the driver or reset the adapter."),
    RESP_TIMEOUT_ERR(
            20,
            "the peer's response did not come in time",
            "check the link and that the peer still runs; raise -u."),
    GENERAL_ERR(
            21,
            "the adapter reported an error without saying which",
            "look up the vendor error with the adapter's maker, and read the kernel log (dmesg)."),
    TM_ERR(22, "tag matching went wrong", Remedy.DRIVER),
    TM_RNDV_INCOMPLETE(23, "a tag-matching rendezvous was left incomplete", Remedy.DRIVER);

    private static final class Remedy {
        static final String DRIVER =
                "jperftest does not use this feature, so suspect the driver or firmware; read the"
                        + " kernel log (dmesg).";
        static final String SAME_TEST =
                "run the same tool with the same -s, -a, -q, -b and -c on both ends.";
    }

    private final int code;
    private final String cause;
    private final String remedy;

    CompletionStatus(int code, String cause, String remedy) {
        this.code = code;
        this.cause = cause;
        this.remedy = remedy;
    }

    /**
     * The status with this {@code ibv_wc_status} value; one that is not known is a general error.
     */
    public static CompletionStatus of(int code) {
        return Arrays.stream(values()).filter(s -> s.code == code).findAny().orElse(GENERAL_ERR);
    }

    public int code() {
        return code;
    }

    VerbsException toException(int queuePair, int vendorError) {
        return new VerbsException(
                String.format(
                        Locale.ROOT,
                        "A request on queue pair %#x ended with status %d (IBV_WC_%s, vendor error"
                                + " %#x): %s.",
                        queuePair,
                        code,
                        name(),
                        vendorError,
                        cause),
                remedy);
    }
}
