package org.jperftest.verbs.ibverbs;

import static java.util.stream.Collectors.joining;
import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_REG_MR_IOVA2;

import java.util.List;
import java.util.OptionalLong;
import org.jperftest.bindings.libc_h;
import org.jperftest.verbs.Capability;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.Memlock;
import org.jperftest.verbs.PortInfo;
import org.jperftest.verbs.RegistrationException;
import org.jperftest.verbs.RegistrationException.Reason;
import org.jperftest.verbs.Remedies;
import org.jperftest.verbs.Route;
import org.jperftest.verbs.VerbsException;

/** Finds out why the device refused, since its error number seldom says. */
final class Diagnoses {
    private Diagnoses() {}

    static VerbsException registration(IbvDevice device, long bytes, int errno) {
        String action = "register " + bytes + " bytes on " + device.name();
        if (errno == libc_h.EFAULT()) {
            return new VerbsException(
                    IBV_REG_MR_IOVA2.describe(action, errno),
                    "register memory that is mapped and can be pinned; most file systems do not"
                            + " allow that for a writable mapped file.");
        }
        return pinning(device, IBV_REG_MR_IOVA2, action, errno, "--size or --pool-memory");
    }

    static RegistrationException peerMemory(
            IbvDevice device, NativeFunction function, long bytes, int errno) {
        Reason reason = Reason.OTHER;
        if (errno == libc_h.EFAULT()) {
            reason = Reason.UNKNOWN_ADDRESS;
        } else if (errno == libc_h.EOPNOTSUPP() || errno == libc_h.EPROTONOSUPPORT()) {
            reason = Reason.UNSUPPORTED;
        }
        return new RegistrationException(
                reason,
                function.describe("register " + bytes + " bytes on " + device.name(), errno),
                Errno.remedy(errno));
    }

    /** A failure of a call that pins memory, which queues do as well as regions. */
    static VerbsException pinning(
            IbvDevice device, NativeFunction function, String action, int errno, String options) {
        OptionalLong limit =
                device.supports(Capability.PINS_MEMORY) ? Memlock.limit() : OptionalLong.empty();
        // With a limit of 0 the kernel answers EPERM.
        boolean forbidden = errno == libc_h.EPERM() && limit.orElse(-1) == 0;
        if (errno != libc_h.ENOMEM() && !forbidden) {
            return function.failure(action, errno);
        }
        String cause = function.describe(action, errno);
        if (limit.isEmpty()) {
            return new VerbsException(cause, "free some memory, or lower " + options + ".");
        }
        return new VerbsException(
                "%s The memlock limit allows %s bytes, of which %s are left."
                        .formatted(cause, limit.getAsLong(), Memlock.remaining().orElse(0)),
                Remedies.HERE.raiseMemlock() + ", or lower " + options + ".");
    }

    /** A failure to take a route, by a queue pair or an address handle. */
    static VerbsException route(IbvDevice device, NativeFunction function, Route route, int errno) {
        String peer = route.gid() == null ? "LID " + route.lid() : "GID " + route.gid();
        String cause =
                function.describe(
                        "reach " + peer + " from port " + route.port() + " of " + device.name(),
                        errno);
        boolean noAnswer =
                errno == libc_h.ETIMEDOUT()
                        || errno == libc_h.ENETUNREACH()
                        || errno == libc_h.EHOSTUNREACH();
        return route(cause, route, device.port(route.port()), device.gids(route.port()), noAnswer);
    }

    static VerbsException route(
            String cause, Route route, PortInfo port, List<GidEntry> table, boolean noAnswer) {
        if (port.state() != PortInfo.State.ACTIVE) {
            return new VerbsException(
                    cause + " The port is " + port.state() + ".",
                    "check the cable and the interface, and on InfiniBand the subnet manager.");
        }
        Gid peer = route.gid();
        if (peer == null) {
            String which = port.linkLayer() == PortInfo.LinkLayer.ETHERNET ? " RoCE" : " This port";
            return port.needsGid()
                    ? new VerbsException(
                            cause + which + " addresses by GID.",
                            "give both ends a GID index (-x).")
                    : new VerbsException(
                            cause, "check the service level (-S), the rate and the MTU (-m).");
        }
        GidEntry own =
                table.stream().filter(e -> e.index() == route.gidIndex()).findAny().orElse(null);
        if (own == null) {
            return new VerbsException(
                    cause + " GID entry " + route.gidIndex() + " is empty.", choose(table));
        }
        if (own.gid().isIpv4() != peer.isIpv4()) {
            return new VerbsException(
                    cause + " The local GID " + own.gid() + " is of another address family.",
                    choose(table));
        }
        return noAnswer
                ? new VerbsException(
                        cause + " It does not answer the local GID " + own.gid() + ".",
                        "check that ping gets from the one address to the other, or "
                                + choose(table))
                : new VerbsException(
                        cause,
                        "check the service level (-S) and the MTU (-m), or " + choose(table));
    }

    private static String choose(List<GidEntry> table) {
        if (table.isEmpty()) {
            return Remedies.HERE.emptyGidTable();
        }
        return table.stream()
                .map(entry -> entry.index() + " (" + entry.gid() + ", " + entry.type() + ")")
                .collect(joining(", ", "choose another GID index (-x): ", "."));
    }
}
