package org.jperftest.verbs.ibverbs;

import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jperftest.verbs.KernelFiles;

/**
 * An Ethernet port's rate by its network interface. The port's own is in InfiniBand's terms, and
 * older kernels call everything above 40 Gb/s 100.
 */
final class EthernetSpeed {
    private EthernetSpeed() {}

    /**
     * In Gb/s; empty if the interface states none.
     *
     * @param port the port's directory, class/infiniband/DEVICE/ports/N
     * @param gids the length of its GID table, whose first entries a container cannot read
     */
    static Optional<Double> of(Path port, int gids) {
        Path interfaces = port.resolve("../../../../net").normalize();
        return IntStream.range(0, gids)
                .mapToObj(index -> KernelFiles.text(port.resolve("gid_attrs/ndevs/" + index)))
                .flatMap(Optional::stream)
                .findFirst()
                .flatMap(name -> ofInterface(interfaces.resolve(name)));
    }

    /** A bond states the sum of its links, but a queue pair uses one. */
    private static Optional<Double> ofInterface(Path directory) {
        return KernelFiles.list(directory, "lower_.*").stream()
                .flatMap(lower -> ofInterface(lower).stream())
                .max(Double::compare)
                .or(
                        () ->
                                KernelFiles.text(directory.resolve("speed"))
                                        // Unknown is -1, which older kernels print unsigned.
                                        .filter(megabits -> megabits.matches("[1-9]\\d{0,7}"))
                                        .map(megabits -> Double.parseDouble(megabits) / 1000));
    }
}
