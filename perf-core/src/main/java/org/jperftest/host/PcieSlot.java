package org.jperftest.host;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jperftest.verbs.KernelFiles;
import org.jspecify.annotations.Nullable;

/**
 * Where an adapter sits. Software devices and most virtual functions have none of these facts.
 *
 * @param link the slowest link between the adapter and the processor
 * @param bridge the PCI address of the switch whose uplink that is; null for the adapter's own link
 * @param bestLink the most that the adapter can do
 */
public record PcieSlot(
        @Nullable Link link,
        @Nullable String bridge,
        @Nullable Link bestLink,
        @Nullable Integer numaNode) {
    private static final Pattern SPEED = Pattern.compile("(\\d+(?:\\.\\d+)?) GT/s");
    private static final Pattern SLOT_NAME = Pattern.compile("PCI_SLOT_NAME=(\\S+)");
    private static final int MOST_LANES = 32;

    /** A PCIe link's speed per lane, and its width. */
    public record Link(double gigatransfersPerSecond, int lanes) {
        /** The rate in one direction after line coding, before packet headers. */
        public double gigabitsPerSecond() {
            return gigatransfersPerSecond * lanes * codingEfficiency();
        }

        private double codingEfficiency() {
            if (gigatransfersPerSecond < 8) {
                return 8.0 / 10;
            }
            return gigatransfersPerSecond < 64 ? 128.0 / 130 : 242.0 / 256;
        }

        @Override
        public String toString() {
            return gigatransfersPerSecond + " GT/s x" + lanes;
        }
    }

    public static PcieSlot of(String device) {
        return read(Sysfs.device(device).resolve("device"));
    }

    /** The adapter's PCI address, such as {@code 0000:5e:00.0}. A software device has none. */
    public static Optional<String> address(String device) {
        return KernelFiles.text(Sysfs.device(device).resolve("device/uevent"))
                .map(SLOT_NAME::matcher)
                .filter(Matcher::find)
                .map(slot -> slot.group(1));
    }

    static PcieSlot read(Path function) {
        Link slowest = link(function, "current");
        String bridge = null;
        for (Path uplink : switchUplinks(function)) {
            Link link = link(uplink, "current");
            if (slowest != null
                    && link != null
                    && link.gigabitsPerSecond() < slowest.gigabitsPerSecond()) {
                slowest = link;
                bridge = String.valueOf(uplink.getFileName());
            }
        }
        return new PcieSlot(
                slowest,
                bridge,
                link(function, "max"),
                Sysfs.number(function.resolve("numa_node")).map(Long::intValue).orElse(null));
    }

    /**
     * sysfs nests each function in its bridges, and every second one faces the processor. The
     * others are the far ends of the same links, for which a hypervisor makes figures up.
     */
    private static List<Path> switchUplinks(Path function) {
        var uplinks = new ArrayList<Path>();
        try {
            for (Path at = function.toRealPath(); at.getNameCount() > 2; ) {
                at = at.resolve("../..").normalize();
                uplinks.add(at);
            }
        } catch (IOException _) {
            // A software device has no function.
        }
        return uplinks;
    }

    private static @Nullable Link link(Path function, String which) {
        Matcher speed =
                SPEED.matcher(KernelFiles.text(function.resolve(which + "_link_speed")).orElse(""));
        long lanes = Sysfs.number(function.resolve(which + "_link_width")).orElse(0L);
        return speed.lookingAt() && lanes >= 1 && lanes <= MOST_LANES
                ? new Link(Double.parseDouble(speed.group(1)), (int) lanes)
                : null;
    }
}
