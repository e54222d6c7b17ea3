package org.jperftest.recipes.copy;

import java.nio.file.Path;

/**
 * A file that the receiver has verified, synced and named.
 *
 * @param file its path on this end
 * @param seconds from the connection to the end of the sync
 * @param crc32c the checksum of all its bytes, on which both ends agreed
 * @param software whether either end's device is a software one
 */
public record Copied(
        Path file,
        long bytes,
        double seconds,
        int crc32c,
        Mode mode,
        int chunkBytes,
        int slots,
        String device,
        boolean software) {}
