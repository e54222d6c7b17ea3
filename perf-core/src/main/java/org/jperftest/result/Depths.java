package org.jperftest.result;

import org.jspecify.annotations.Nullable;

/**
 * The depths that one message size ran with on this end, after the pools were cut for it.
 *
 * @param announce writes per announcement, in a validated write test
 * @param shrunk whether the pools held fewer slots than were asked for
 * @param spareSlots under {@code --validate auto}, how many slots of each pool may wait for their
 *     bodies to be compared
 * @param batchSlots with validation on a GPU, the further slots of the pool that is posted from,
 *     which are being copied in batches
 */
public record Depths(
        int txDepth,
        int rxDepth,
        int cqMod,
        int postList,
        int recvPostList,
        @Nullable Integer announce,
        boolean shrunk,
        @Nullable Integer spareSlots,
        @Nullable Integer batchSlots) {}
