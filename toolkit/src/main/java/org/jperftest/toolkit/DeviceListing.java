package org.jperftest.toolkit;

import static java.util.Objects.requireNonNullElse;

import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Gatherers;
import org.jperftest.host.Gpu;
import org.jperftest.toolkit.DeviceSurvey.Choice;
import org.jperftest.toolkit.DeviceSurvey.DeviceFacts;
import org.jperftest.toolkit.DeviceSurvey.GidFacts;
import org.jperftest.toolkit.DeviceSurvey.PortFacts;
import org.jspecify.annotations.Nullable;

/** Prints a survey for people. */
final class DeviceListing {
    private static final int LIMITS_PER_LINE = 4;

    private final PrintWriter out;

    DeviceListing(PrintWriter out) {
        this.out = out;
    }

    void print(DeviceSurvey survey) {
        Long memlock = survey.memlockBytes();
        out.printf(
                "Host %s, memlock %s%n",
                survey.hostname(), memlock == null ? "unlimited" : memlock / 1024 + " KiB");
        survey.devices().forEach(this::print);
        out.println();
        for (Gpu gpu : survey.gpus()) {
            out.println("GPU " + gpu.index() + ": " + gpu.name() + ", PCI " + gpu.pciAddress());
        }
        out.println(describe(survey.choice()));
    }

    private void print(DeviceFacts device) {
        out.printf("%n%s%s%n", device.name(), device.software() ? " (software)" : "");
        row("Firmware", device.firmware());
        row(
                "Identity",
                "GUID %s, vendor 0x%04x, part %d"
                        .formatted(device.guid(), device.vendorId(), device.partId()));
        if (device.pcieLink() != null) {
            row("PCIe link", device.pcieLink());
        }
        if (device.numaNode() != null) {
            row("NUMA node", device.numaNode().toString());
        }
        DeviceSurvey.NearestGpu gpu = device.nearestGpu();
        if (gpu != null) {
            row(
                    "GPU",
                    gpu.index()
                            + (gpu.distance() == null
                                    ? " (at an unknown distance)"
                                    : " is nearest (" + gpu.distance().describe() + ")"));
        }
        List<String> limits =
                device.limits().entrySet().stream()
                        .map(limit -> limit.getKey() + " " + amount(limit.getValue()))
                        .gather(Gatherers.windowFixed(LIMITS_PER_LINE))
                        .map(line -> String.join(", ", line))
                        .toList();
        for (int i = 0; i < limits.size(); i++) {
            row(i == 0 ? "Limits" : "", limits.get(i));
        }
        device.ports().forEach(this::print);
    }

    private void print(PortFacts port) {
        var text = new StringBuilder(port.state() + ", " + port.linkLayer());
        if (port.gigabitsPerSecond() > 0) {
            text.append(", %.1f Gb/s".formatted(port.gigabitsPerSecond()).replace(".0 ", " "));
        }
        if (port.lid() != 0) {
            text.append(", LID ").append(port.lid());
        }
        text.append(
                ", MTU %d of %d, max_msg_sz %d"
                        .formatted(port.mtu(), port.maxMtu(), port.maxMessageBytes()));
        row("Port " + port.port(), text.toString());
        for (GidFacts gid : port.gids()) {
            row(
                    "  GID " + gid.index(),
                    "%-7s  %-39s  %s%s"
                            .formatted(
                                    gid.type(),
                                    gid.gid(),
                                    requireNonNullElse(gid.networkInterface(), ""),
                                    gid.chosen() ? "  <- chosen" : ""));
        }
    }

    private static String describe(@Nullable Choice choice) {
        if (choice == null) {
            return "No port can serve a run.";
        }
        return "A run would use -d %s -i %d%s"
                .formatted(
                        choice.device(),
                        choice.port(),
                        choice.gidIndex() == null ? "" : " -x " + choice.gidIndex());
    }

    private static String amount(long limit) {
        return limit == Long.MAX_VALUE ? "unlimited" : Long.toString(limit);
    }

    private void row(String label, String text) {
        if (!text.isBlank()) {
            out.println("  %-10s %s".formatted(label, text).stripTrailing());
        }
    }
}
