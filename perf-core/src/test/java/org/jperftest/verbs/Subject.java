package org.jperftest.verbs;

import static org.junit.jupiter.api.Assumptions.abort;

import java.net.InetAddress;
import java.util.List;
import java.util.Set;

/**
 * A device under test.
 *
 * @param addresses the IP addresses by which rdma_cm reaches it, IPv4 first
 * @param gaps what it is known not to do, beyond what {@link Device#supports} tells
 */
public record Subject(String device, List<String> addresses, Set<Gap> gaps) {
    /** Something that an adapter does and a software device may not. */
    public enum Gap {
        RDMA_CM("has no rdma_cm"),
        MULTICAST("has no multicast"),
        GRH("does not fill in a datagram's GRH"),
        SEVERAL_SENDERS("takes one sender per UD queue pair"),
        UNSIGNALLED_PLACE("frees an unsignalled request's place as soon as it is acknowledged"),
        RETRY_LIMIT("takes a retry count of 7 to mean for ever"),
        SILENT_UC("tells a UC sender of the receiver's errors"),
        QUEUE_KEY("does not check Q_Keys"),
        PROTECTION_DOMAIN("does not check protection domains"),
        CONNECTING_BY_HAND("connects only through rdma_cm"),
        RNR_RETRY("ends the connection when a message finds no receive"),
        IMMEDIATE_DATA("has no immediate data"),
        REMOTE_ERRORS("answers a bad request by closing the connection, not with a status"),
        EMPTY_RECEIVE("refuses a receive without an SGE"),
        OWN_IDENTITY("poses as an adapter");

        private final String reason;

        Gap(String reason) {
            this.reason = reason;
        }
    }

    boolean lacks(Gap gap) {
        return gaps.contains(gap);
    }

    /** Skips the test, saying why, if the device has this gap. */
    void assumeNo(Gap gap) {
        if (lacks(gap)) {
            abort(device + " " + gap.reason);
        }
    }

    ConnectionManager connectionManager() {
        assumeNo(Gap.RDMA_CM);
        return device.equals(Devices.SHARED_MEMORY) ? Devices.sharedMemoryCm() : Devices.rdmaCm();
    }

    InetAddress address() {
        assumeNo(Gap.RDMA_CM);
        return InetAddress.ofLiteral(addresses.getFirst());
    }
}
