package org.jperftest.cluster.topology;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jperftest.cluster.launch.HostList;

/** The switches of a file and their cables. Aggregation nodes and routers are left out. */
public final class Cabling {
    /** A cable as its switch sees it. One between two switches is seen from both. */
    public record Cable(Switch from, int fromPort, Switch to, int toPort, LinkRate rate) {}

    /**
     * A host's port, and where it is plugged in.
     *
     * @param guid the adapter's; in the form with a line for each port, the port's
     * @param model empty in that form
     */
    public record Adapter(
            long guid,
            int port,
            String description,
            String model,
            Switch leaf,
            int leafPort,
            LinkRate rate) {}

    /** One switch chip. */
    public static final class Switch {
        final long guid;
        final List<Cable> cables = new ArrayList<>();
        final List<Adapter> adapters = new ArrayList<>();
        String name;

        /** 1 for a leaf, and one more for each hop from the nearest leaf. */
        int level;

        Switch(long guid, String name) {
            this.guid = guid;
            this.name = name;
        }

        /** A cable within a level counts too, as in a dragonfly or between just two switches. */
        List<Cable> uplinks() {
            return cables.stream().filter(cable -> cable.to().level >= level).toList();
        }

        long downlinks() {
            return adapters.size()
                    + cables.stream().filter(cable -> cable.to().level < level).count();
        }

        /** A spine may have a management host, but far fewer hosts than its neighbours have. */
        private boolean isLeaf() {
            List<Switch> neighbours = cables.stream().map(Cable::to).distinct().toList();
            long fuller =
                    neighbours.stream()
                            .filter(other -> other.adapters.size() >= 2 * adapters.size())
                            .count();
            return !adapters.isEmpty() && (fuller < 2 || 2 * fuller <= neighbours.size());
        }
    }

    private final Path file;
    final List<Switch> switches;

    Cabling(Path file, Collection<Switch> all) {
        this.file = file;
        nameUniquely(all);
        setLevels(all);
        switches =
                all.stream()
                        .filter(each -> each.level > 0)
                        .sorted(comparing(each -> each.name, HostList.IN_NUMERIC_ORDER))
                        .toList();
    }

    /** Unmanaged switches all have their maker's description. */
    private static void nameUniquely(Collection<Switch> all) {
        Map<String, Long> uses = all.stream().collect(groupingBy(each -> each.name, counting()));
        for (Switch each : all) {
            if (each.name.isEmpty() || uses.getOrDefault(each.name, 0L) > 1) {
                each.name = "%s 0x%016x".formatted(each.name, each.guid).strip();
            }
        }
    }

    private static void setLevels(Collection<Switch> all) {
        var waiting = new ArrayDeque<>(all.stream().filter(Switch::isLeaf).toList());
        waiting.forEach(leaf -> leaf.level = 1);
        while (!waiting.isEmpty()) {
            Switch below = waiting.remove();
            for (Cable cable : below.cables) {
                if (cable.to().level == 0) {
                    cable.to().level = below.level + 1;
                    waiting.add(cable.to());
                }
            }
        }
    }

    public Path file() {
        return file;
    }

    public List<Adapter> adapters() {
        return switches.stream().flatMap(each -> each.adapters.stream()).toList();
    }

    /** Such as {@code 6 switches (4 leaves), 16 adapter ports and 16 links between switches}. */
    public String summary() {
        long leaves = switches.stream().filter(each -> each.level == 1).count();
        return "%,d %s (%,d %s), %,d adapter ports and %,d links between switches"
                .formatted(
                        switches.size(),
                        switches.size() == 1 ? "switch" : "switches",
                        leaves,
                        leaves == 1 ? "leaf" : "leaves",
                        adapters().size(),
                        switches.stream().mapToLong(each -> each.cables.size()).sum() / 2);
    }
}
