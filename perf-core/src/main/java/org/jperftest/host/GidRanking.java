package org.jperftest.host;

import java.net.InetAddress;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.GidEntry;

/** Which entry of an Ethernet port's GID table a run uses unless it is told. */
final class GidRanking {
    private GidRanking() {}

    /**
     * The RoCE v2 entry of the side channel's address. Failing that, perftest's order: the
     * address's family, then not link-local, then v2, then the lowest index.
     */
    static Optional<GidEntry> best(List<GidEntry> table, InetAddress local) {
        Gid address = Gid.of(local);
        // A loopback address says nothing about the fabric, and ::1 would lead to a link-local
        // GID on a port without IPv6. Ask for IPv4 then, as a stock peer does.
        boolean loopback = local.isLoopbackAddress();
        boolean ipv4 = loopback || address.isIpv4();
        return table.stream()
                .min(
                        prefer(entry -> !loopback && isV2(entry) && entry.gid().equals(address))
                                .thenComparing(prefer(entry -> entry.gid().isIpv4() == ipv4))
                                .thenComparing(prefer(entry -> !entry.gid().isLinkLocal()))
                                .thenComparing(prefer(GidRanking::isV2))
                                .thenComparingInt(GidEntry::index));
    }

    private static Comparator<GidEntry> prefer(Predicate<GidEntry> quality) {
        return Comparator.comparing(entry -> !quality.test(entry));
    }

    private static boolean isV2(GidEntry entry) {
        return entry.type() == GidEntry.Type.ROCE_V2;
    }
}
