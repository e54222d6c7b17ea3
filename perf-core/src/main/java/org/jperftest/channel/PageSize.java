package org.jperftest.channel;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jperftest.result.Failure;

/** The size of a memory page. A peer may touch a whole page from an advertised address. */
public final class PageSize {
    /** The smallest of any host. */
    private static final int SMALLEST = 4096;

    private static final int LARGEST = 1 << 20;

    /** On aarch64 it is often 64 KiB. */
    public static final int OF_THIS_HOST = read(Path.of("/proc/self/smaps"));

    private PageSize() {}

    /** The larger of this host's and a peer's. Throws if the peer's cannot be true. */
    public static int sharedWith(int peerBytes) {
        if (peerBytes < 0 || peerBytes > LARGEST) {
            throw Failure.garbled("a page size of " + peerBytes + " bytes");
        }
        return Math.max(OF_THIS_HOST, peerBytes);
    }

    /** Java does not tell. The first mapping is the program's own, so it has ordinary pages. */
    static int read(Path smaps) {
        try (var lines = Files.lines(smaps, StandardCharsets.ISO_8859_1)) {
            return lines.filter(line -> line.startsWith("KernelPageSize:"))
                    .findFirst()
                    .map(line -> Integer.parseInt(line.replaceAll("\\D", "")) * 1024)
                    .orElse(SMALLEST);
        } catch (IOException | UncheckedIOException _) {
            return SMALLEST;
        }
    }
}
