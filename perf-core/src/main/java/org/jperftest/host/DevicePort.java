package org.jperftest.host;

import static java.util.stream.Collectors.joining;

import java.net.InetAddress;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jperftest.result.Failure;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.PortInfo;
import org.jperftest.verbs.Remedies;
import org.jspecify.annotations.Nullable;

/** One port of a device with its GID table, as they were when read. */
public record DevicePort(String device, PortInfo info, List<GidEntry> gids) {
    private static final int MOST_GIDS_LISTED = 16;

    /** Every port of the device, in order. */
    public static List<DevicePort> allOf(Device device) {
        String name = device.info().name();
        return IntStream.rangeClosed(1, device.info().ports())
                .mapToObj(port -> new DevicePort(name, device.port(port), device.gids(port)))
                .toList();
    }

    public boolean isActive() {
        return info.state() == PortInfo.State.ACTIVE;
    }

    public boolean isEthernet() {
        return info.linkLayer() == PortInfo.LinkLayer.ETHERNET;
    }

    /** The entry at the index if one is given; otherwise the best, or none where a LID will do. */
    public Optional<GidEntry> gid(@Nullable Integer index, InetAddress local) {
        if (index != null) {
            return gids.stream().filter(entry -> entry.index() == index).findFirst();
        }
        if (isEthernet()) {
            return GidRanking.best(gids, local);
        }
        return info.needsGid() ? gids.stream().findFirst() : Optional.empty();
    }

    /** Why a run cannot use this port, with this GID index if one is given. Empty if it can. */
    public Optional<Failure> obstacle(@Nullable Integer gidIndex) {
        if (!isActive()) {
            return Optional.of(
                    Failure.broken(
                            "Port %s is %s, not ACTIVE.".formatted(name(), info.state()),
                            activationAdvice()));
        }
        if (gids.isEmpty() && (info.needsGid() || gidIndex != null)) {
            return Optional.of(
                    Failure.broken(
                            "Port %s has no usable GID: its table is empty.".formatted(name()),
                            isEthernet()
                                    ? Remedies.HERE.emptyGidTable()
                                    : info.needsGid()
                                            ? "this port addresses only by GID: give it a GUID (on"
                                                  + " a virtual function, with `ip link set ... vf"
                                                  + " N port_guid`)."
                                            : "leave out -x: InfiniBand needs no GID within a"
                                                    + " subnet."));
        }
        if (gidIndex != null && gids.stream().noneMatch(entry -> entry.index() == gidIndex)) {
            return Optional.of(
                    Failure.broken(
                            "GID entry %d of port %s is empty.".formatted(gidIndex, name()),
                            "leave out -x, or give it one of these:" + usableGids()));
        }
        return Optional.empty();
    }

    /** Such as {@code 1 of mlx5_0}. */
    public String name() {
        return info.number() + " of " + device;
    }

    public boolean holds(Gid address) {
        return gids.stream().anyMatch(entry -> entry.gid().equals(address));
    }

    private String activationAdvice() {
        if (isEthernet()) {
            String link =
                    gids.stream()
                            .map(GidEntry::networkInterface)
                            .filter(Objects::nonNull)
                            .findFirst()
                            .orElse("INTERFACE");
            return ("bring its network interface up (`rdma link` names it) with `ip link set %s"
                            + " up`, and check the cable and the switch port.")
                    .formatted(link);
        }
        return switch (info.state()) {
            case INIT -> "the link is up but has no subnet manager: start one, such as opensm.";
            case ARMED ->
                    "the subnet manager has not finished with the port: try again in a few"
                            + " seconds, then read its log.";
            default -> "check the cable and the switch port; `ibstat` shows the physical state.";
        };
    }

    private String usableGids() {
        String listed =
                gids.stream()
                        .limit(MOST_GIDS_LISTED)
                        .map(DevicePort::line)
                        .collect(joining("\n  ", "\n  ", ""));
        return gids.size() > MOST_GIDS_LISTED
                ? listed + "\n  and more, which `jperftest devices` lists"
                : listed;
    }

    private static String line(GidEntry entry) {
        return "%d  %s (%s)".formatted(entry.index(), entry.gid(), HostSurvey.label(entry.type()));
    }
}
