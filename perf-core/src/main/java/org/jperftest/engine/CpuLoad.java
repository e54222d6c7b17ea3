package org.jperftest.engine;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** The whole machine's processor time so far, in the kernel's ticks. */
record CpuLoad(long busy, long idle) {
    static CpuLoad read() {
        try (var stat = Files.newBufferedReader(Path.of("/proc/stat"))) {
            // user nice system idle iowait irq softirq steal
            long[] ticks =
                    Arrays.stream(stat.readLine().split(" +"))
                            .skip(1)
                            .limit(8)
                            .mapToLong(Long::parseLong)
                            .toArray();
            long idle = ticks[3] + ticks[4];
            return new CpuLoad(Arrays.stream(ticks).sum() - idle, idle);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    double percentSince() {
        CpuLoad now = read();
        return 100.0 * (now.busy - busy) / Math.max(1, now.busy - busy + now.idle - idle);
    }
}
