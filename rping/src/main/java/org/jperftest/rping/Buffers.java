package org.jperftest.rping;

import java.util.Set;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.MemoryRegion;

/** A pool that pings rotate over. A buffer's old contents carry another ping's counter. */
final class Buffers {
    /** Small enough for a server to hold 32 clients under the usual memlock limit of 8 MiB. */
    private static final int POOL_BYTES = 128 * 1024;

    private static final int MOST_BUFFERS = 16;
    private static final int CACHE_LINE = 64;
    private static final int BYTES_SHOWN = 32;

    final MemoryRegion region;
    final int size;

    private final int count;
    private final long stride;
    private final PingPayload payload = new PingPayload();

    Buffers(Device device, int size, Set<Access> access) {
        this.size = size;
        stride = Math.ceilDiv(size, CACHE_LINE) * (long) CACHE_LINE;
        count = (int) Math.min(MOST_BUFFERS, POOL_BYTES / stride);
        region = device.allocate(count * stride, access);
    }

    long offset(long ping) {
        return ping % count * stride;
    }

    void fill(long ping) {
        payload.write(region.segment(), offset(ping), size, ping);
    }

    boolean holds(long ping, boolean everyByte) {
        return payload.matches(region.segment(), offset(ping), size, ping, everyByte);
    }

    String text(long ping) {
        return PingPayload.text(region.segment(), offset(ping), size);
    }

    String describeDamage(long ping) {
        String start =
                PingPayload.text(region.segment(), offset(ping), Math.min(size, BYTES_SHOWN));
        return "ping " + ping + " has wrong bytes; it begins \"" + start + "\"";
    }
}
