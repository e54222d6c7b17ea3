package org.jperftest.verbs.shm;

import java.util.Arrays;
import org.jperftest.verbs.Gid;
import org.jspecify.annotations.Nullable;

/**
 * One process's regions and queue pairs by descriptor, so that posting needs no lock and no
 * look-up. A device's address handles for that process share it, and a race between threads only
 * repeats a look-up.
 */
final class PeerCache {
    final Gid gid;
    private final PeerMappings mappings;
    private volatile @Nullable Mapping[] regions = new Mapping[0];
    private volatile @Nullable SharedQueuePair[] queuePairs = new SharedQueuePair[0];

    PeerCache(PeerMappings mappings, Gid gid) {
        this.mappings = mappings;
        this.gid = gid;
    }

    @Nullable Mapping region(int key) {
        @Nullable Mapping[] known = regions;
        int index = key >>> Mapping.SERIAL_BITS;
        Mapping region = index < known.length ? known[index] : null;
        if (region != null && region.handle == key && region.isOpen()) {
            return region;
        }
        region = mappings.find(gid, Mapping.Kind.REGION, key);
        if (region != null) {
            regions = with(known, index, region);
        }
        return region;
    }

    @Nullable SharedQueuePair queuePair(int queuePair) {
        @Nullable SharedQueuePair[] known = queuePairs;
        int index = queuePair >>> Mapping.SERIAL_BITS;
        SharedQueuePair shared = index < known.length ? known[index] : null;
        if (shared != null && shared.file.handle == queuePair && shared.file.isOpen()) {
            return shared;
        }
        Mapping file = mappings.find(gid, Mapping.Kind.QUEUE_PAIR, queuePair);
        if (file == null) {
            return null;
        }
        try {
            shared = new SharedQueuePair(file);
        } catch (IllegalStateException unmappedMeanwhile) {
            return null;
        }
        queuePairs = with(known, index, shared);
        return shared;
    }

    private static <T> @Nullable T[] with(@Nullable T[] table, int index, T entry) {
        @Nullable T[] grown = index < table.length ? table : Arrays.copyOf(table, 2 * index + 1);
        grown[index] = entry;
        return grown;
    }
}
