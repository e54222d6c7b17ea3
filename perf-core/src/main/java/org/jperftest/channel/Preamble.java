package org.jperftest.channel;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jperftest.result.Failure;

/**
 * What perftest's ends agree on after the version.
 *
 * @param pageBytes the larger page size. A peer may touch this much from an advertised address
 * @param peerMtu the MTU that the peer offered
 */
public record Preamble(int pageBytes, int peerMtu) {
    /** The smallest page of any host. */
    public static final int PAGE_BYTES = 4096;

    /** This host's, which on aarch64 is often 64 KiB. */
    private static final int OWN_PAGE_BYTES = pageBytes(Path.of("/proc/self/smaps"));

    private static final int MAX_PAGE_BYTES = 1 << 20;
    private static final int CACHE_LINE_BYTES = 64;
    private static final int SMALLEST_MTU = 256;

    public static Preamble exchange(Channel channel, int mtu) {
        int peerPage = exchangeInt(channel, OWN_PAGE_BYTES);
        if (peerPage < 0 || peerPage > MAX_PAGE_BYTES) {
            throw Failure.garbled("a page size of " + peerPage + " bytes");
        }
        exchangeInt(channel, CACHE_LINE_BYTES); // It only spaces out each end's own buffers.
        int code = Integer.numberOfTrailingZeros(mtu / SMALLEST_MTU) + 1;
        int peerCode = exchangeFixed(channel, new byte[] {(byte) ('0' + code), 0}).get() - '0';
        // Stock ignores a code that it does not know.
        int peerMtu = peerCode >= 1 && peerCode <= 5 ? SMALLEST_MTU << (peerCode - 1) : mtu;
        return new Preamble(Math.max(OWN_PAGE_BYTES, peerPage), peerMtu);
    }

    /** Java does not tell. The first mapping is the program's own, so it has ordinary pages. */
    static int pageBytes(Path smaps) {
        try (var lines = Files.lines(smaps, StandardCharsets.ISO_8859_1)) {
            return lines.filter(line -> line.startsWith("KernelPageSize:"))
                    .findFirst()
                    .map(line -> Integer.parseInt(line.replaceAll("\\D", "")) * 1024)
                    .orElse(PAGE_BYTES);
        } catch (IOException | UncheckedIOException _) {
            return PAGE_BYTES;
        }
    }

    private static int exchangeInt(Channel channel, int mine) {
        return exchangeFixed(channel, ByteBuffer.allocate(Integer.BYTES).putInt(mine).array())
                .getInt();
    }

    private static ByteBuffer exchangeFixed(Channel channel, byte[] mine) {
        byte[] theirs = channel.exchange(mine);
        if (theirs.length != mine.length) {
            throw Failure.garbled(theirs.length + " bytes in place of " + mine.length);
        }
        return ByteBuffer.wrap(theirs);
    }
}
