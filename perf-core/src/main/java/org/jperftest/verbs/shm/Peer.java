package org.jperftest.verbs.shm;

import java.util.Arrays;
import org.jperftest.verbs.AddressHandle;
import org.jperftest.verbs.Gid;
import org.jspecify.annotations.Nullable;

/** The way to one process. It remembers what it has looked up, so that the hot path need not. */
final class Peer implements AddressHandle, ShmDevice.Part {
    final Gid gid;
    private final ShmDevice device;
    private final PeerMappings mappings;

    // Threads may share an address handle. A race between them only repeats a look-up.
    private volatile @Nullable Mapping[] regions = new Mapping[0];
    private volatile @Nullable Mailbox[] mailboxes = new Mailbox[0];
    private volatile boolean closed;

    Peer(ShmDevice device, PeerMappings mappings, Gid gid) {
        this.device = device;
        this.mappings = mappings;
        this.gid = gid;
    }

    @Override
    public ShmDevice device() {
        return device;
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

    @Nullable Mailbox mailbox(int queuePair) {
        @Nullable Mailbox[] known = mailboxes;
        int index = queuePair >>> Mapping.SERIAL_BITS;
        Mailbox mailbox = index < known.length ? known[index] : null;
        if (mailbox != null && mailbox.file.handle == queuePair && mailbox.file.isOpen()) {
            return mailbox;
        }
        Mapping file = mappings.find(gid, Mapping.Kind.QUEUE_PAIR, queuePair);
        if (file == null) {
            return null;
        }
        try {
            mailbox = new Mailbox(file);
        } catch (IllegalStateException unmappedMeanwhile) {
            return null;
        }
        mailboxes = with(known, index, mailbox);
        return mailbox;
    }

    private static <T> @Nullable T[] with(@Nullable T[] table, int index, T entry) {
        @Nullable T[] grown = index < table.length ? table : Arrays.copyOf(table, index + 16);
        grown[index] = entry;
        return grown;
    }

    void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The address handle is closed.");
        }
    }

    @Override
    public void close() {
        closed = true;
    }
}
