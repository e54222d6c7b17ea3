package org.jperftest.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jperftest.result.Failure;

/** The unit of {@code -C}. Times come from the system clock, and are only converted. */
public final class Cycles {
    private static final double MEGAHERTZ = read();

    private Cycles() {}

    /**
     * The first processor's frequency, as it was when first asked. Throws if the kernel states
     * none.
     */
    public static double perMicrosecond() {
        if (MEGAHERTZ <= 0) {
            throw Failure.unsupported(
                    "This host states no processor frequency for -C.", "leave it out.");
        }
        return MEGAHERTZ;
    }

    private static double read() {
        try (var lines = Files.lines(Path.of("/proc/cpuinfo"))) {
            return lines.filter(line -> line.startsWith("cpu MHz"))
                    .findFirst()
                    .map(line -> Double.valueOf(line.substring(line.indexOf(':') + 1)))
                    .orElse(0.0);
        } catch (IOException | NumberFormatException _) {
            return 0;
        }
    }
}
