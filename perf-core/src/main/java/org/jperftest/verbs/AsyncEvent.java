package org.jperftest.verbs;

/**
 * Trouble that a device reported outside any completion.
 *
 * @param port the port that it concerns, or 0
 * @param queuePair the number of the queue pair that it concerns, or 0
 */
public record AsyncEvent(Kind kind, String device, int port, int queuePair) {
    /** The {@code ibv_event_type} values that can end a test. */
    public enum Kind {
        DEVICE_FATAL,
        PORT_ERR,
        CQ_ERR,
        SRQ_ERR,
        QP_FATAL,
        QP_REQ_ERR,
        QP_ACCESS_ERR,
        LID_CHANGE,
        GID_CHANGE,
        PKEY_CHANGE
    }

    /** One sentence, such as {@code Port 1 of mlx5_0 went down (IBV_EVENT_PORT_ERR).} */
    public String cause() {
        String ofPort = " of port " + port + " of " + device;
        String ofQueuePair = " 0x" + Integer.toHexString(queuePair) + " on " + device;
        String what =
                switch (kind) {
                    case DEVICE_FATAL -> device + " had a fatal error or was removed";
                    case PORT_ERR -> "Port " + port + " of " + device + " went down";
                    case CQ_ERR -> "A completion queue on " + device + " overran";
                    case SRQ_ERR -> "A shared receive queue on " + device + " failed";
                    case QP_FATAL -> "Queue pair" + ofQueuePair + " entered the error state";
                    case QP_REQ_ERR ->
                            "The peer sent an invalid request to queue pair" + ofQueuePair;
                    case QP_ACCESS_ERR ->
                            "The peer used a wrong key or address on queue pair" + ofQueuePair;
                    case LID_CHANGE -> "The LID" + ofPort + " changed";
                    case GID_CHANGE -> "The GID table" + ofPort + " changed";
                    case PKEY_CHANGE -> "The partition keys" + ofPort + " changed";
                };
        return what + " (IBV_EVENT_" + kind + ").";
    }

    public String remedy() {
        return switch (kind) {
            case DEVICE_FATAL ->
                    "read the kernel log (dmesg), then reload the driver or reset the adapter.";
            case PORT_ERR ->
                    "check the cable, the switch port and the network interface; the kernel log"
                            + " (dmesg) has the time.";
            case CQ_ERR, SRQ_ERR, QP_FATAL -> "read the peer's output and the kernel log (dmesg).";
            case QP_REQ_ERR, QP_ACCESS_ERR ->
                    "run the same tool with the same -s, -a, -q, -b and -c on both ends.";
            case LID_CHANGE, PKEY_CHANGE -> "read the subnet manager's log, and run again.";
            case GID_CHANGE -> "find out what changed the interface's addresses, and run again.";
        };
    }
}
