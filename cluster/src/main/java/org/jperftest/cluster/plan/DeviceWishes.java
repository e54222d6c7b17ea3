package org.jperftest.cluster.plan;

import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import org.jspecify.annotations.Nullable;

/**
 * What -d and -i ask of a node's ports.
 *
 * @param devices names, or patterns such as {@code mlx5_*}; empty to find the fabric
 */
public record DeviceWishes(List<String> devices, @Nullable Integer port) {
    public static final int MOST_NAMES = 64;

    private static final String ALL = "all";

    /** A comma within braces belongs to a pattern. */
    private static final Pattern COMMA = Pattern.compile(",(?![^{]*})");

    public DeviceWishes {
        devices = List.copyOf(devices);
        if (devices.size() > MOST_NAMES || devices.contains("")) {
            throw Failure.usage(
                    "-d takes up to " + MOST_NAMES + " names, and none may be empty.",
                    "give a list such as mlx5_0,mlx5_1, a pattern such as 'mlx5_*', or all.");
        }
        devices.forEach(DeviceWishes::matcher);
    }

    public static DeviceWishes of(Settings flags) {
        return new DeviceWishes(
                flags.has(Flags.DEVICE)
                        ? List.of(COMMA.split(flags.get(Flags.DEVICE), -1))
                        : List.of(),
                flags.find(Flags.DEVICE_PORT));
    }

    /** With rank 0's wishes where this rank has none. */
    public DeviceWishes orElse(DeviceWishes other) {
        return new DeviceWishes(
                devices.isEmpty() ? other.devices : devices, port == null ? other.port : port);
    }

    /** Whether it names each device, so that the list's order gives the rails. */
    public boolean namesEach() {
        return !devices.isEmpty()
                && devices.stream()
                        .allMatch(entry -> entry.matches("[^*?\\[{]*") && !entry.equals(ALL));
    }

    public boolean allows(Port candidate) {
        return (devices.isEmpty() || devices.stream().anyMatch(entry -> matches(entry, candidate)))
                && (port == null || port == candidate.port());
    }

    static boolean matches(String entry, Port candidate) {
        return matcher(entry).matches(Path.of(candidate.device()));
    }

    private static PathMatcher matcher(String entry) {
        try {
            return FileSystems.getDefault()
                    .getPathMatcher("glob:" + (entry.equals(ALL) ? "*" : entry));
        } catch (PatternSyntaxException e) {
            throw Failure.usage(
                    "-d cannot be '%s': %s.".formatted(Text.plain(entry), e.getDescription()),
                    "give a pattern such as 'mlx5_*' or 'mlx5_[0-7]'.");
        }
    }
}
