package org.jperftest.recipes.copy;

/**
 * How a file is split into chunks: chunk {@code n} goes through slot {@code n % slots} of both
 * pools.
 */
record ChunkLayout(long fileBytes, int chunkBytes, int slots) {
    static final int MOST_SLOTS = 64;
    static final int LARGEST_CHUNK = 1 << 30;

    /** The same file within one end's limits. With two slots or more, disk and network overlap. */
    ChunkLayout within(long messageBytes, long poolBytes) {
        int chunk = Math.clamp(Math.min(messageBytes, poolBytes / 2), 1, chunkBytes);
        long room = Math.min(poolBytes, poolBytes()) / chunk;
        long useful = Math.min(room, Math.ceilDiv(fileBytes, chunk));
        return new ChunkLayout(fileBytes, chunk, Math.clamp(useful, 1, MOST_SLOTS));
    }

    boolean isSound() {
        return fileBytes >= 0
                && chunkBytes >= 1
                && chunkBytes <= LARGEST_CHUNK
                && slots >= 1
                && slots <= MOST_SLOTS;
    }

    long chunks() {
        return Math.ceilDiv(fileBytes, chunkBytes);
    }

    long poolBytes() {
        return (long) slots * chunkBytes;
    }

    int slot(long chunk) {
        return (int) (chunk % slots);
    }

    long poolOffset(long chunk) {
        return (long) slot(chunk) * chunkBytes;
    }

    long bytesBefore(long chunk) {
        return Math.min(chunk * chunkBytes, fileBytes);
    }

    int length(long chunk) {
        return (int) Math.min(chunkBytes, fileBytes - chunk * chunkBytes);
    }
}
