package org.jperftest.recipes.mcast;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.jperftest.result.Failure;
import org.jperftest.verbs.Destination;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.MulticastEndpoint.Group;

/** The joined groups, by number and by the destination that their datagrams carry. */
final class GroupTable {
    static final int UNKNOWN = -1;

    private record Entry(InetAddress address, Destination destination, GroupChecker checker) {}

    private final List<Entry> entries = new ArrayList<>();
    private final Map<Gid, Integer> numbers = new HashMap<>();

    static void requireJoinable(List<InetAddress> groups) {
        var seen = new HashSet<InetAddress>();
        for (InetAddress group : groups) {
            if (!group.isMulticastAddress()) {
                throw Failure.usage(
                        group.getHostAddress() + " is not a multicast address.",
                        "use one such as 239.1.1.1 or ff0e::1.");
            }
            if (!seen.add(group)) {
                throw Failure.usage(
                        "The group " + group.getHostAddress() + " is named twice.",
                        "name it once.");
            }
        }
        if (groups.stream().map(InetAddress::getClass).distinct().count() != 1) {
            throw Failure.usage(
                    "One rdma_cm id takes groups of one address family.",
                    "name at least one group, and either only IPv4 or only IPv6 groups.");
        }
    }

    /**
     * The key is the join event's GID, since InfiniBand derives it from only part of the address.
     */
    void add(InetAddress address, Group joined) {
        Integer other = numbers.putIfAbsent(joined.gid(), entries.size());
        if (other != null) {
            throw Failure.broken(
                    "The groups %s and %s both have the GID %s on this fabric."
                            .formatted(
                                    entries.get(other).address().getHostAddress(),
                                    address.getHostAddress(),
                                    joined.gid()),
                    "use groups that differ in their last bytes.");
        }
        if (address instanceof Inet4Address) {
            numbers.putIfAbsent(Gid.of(address), entries.size()); // As an IPv4 header names it.
        }
        entries.add(new Entry(address, joined.destination(), new GroupChecker(address)));
    }

    int find(Gid destination) {
        return numbers.getOrDefault(destination, UNKNOWN);
    }

    Destination destination(int group) {
        return entries.get(group).destination();
    }

    GroupChecker checker(int group) {
        return entries.get(group).checker();
    }

    List<GroupCounts> counts() {
        return entries.stream().map(entry -> entry.checker().counts()).toList();
    }
}
