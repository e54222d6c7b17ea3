package org.jperftest.channel;

import java.nio.ByteBuffer;

/**
 * What perftest's ends agree on after the version.
 *
 * @param pageBytes the larger page size
 * @param peerMtu the MTU that the peer offered
 */
public record Preamble(int pageBytes, int peerMtu) {
    private static final int CACHE_LINE_BYTES = 64;
    private static final int SMALLEST_MTU = 256;

    public static Preamble exchange(StockChannel channel, int mtu) {
        int pageBytes = PageSize.sharedWith(exchangeInt(channel, PageSize.OF_THIS_HOST));
        exchangeInt(channel, CACHE_LINE_BYTES); // It only spaces out each end's own buffers.
        int code = Integer.numberOfTrailingZeros(mtu / SMALLEST_MTU) + 1;
        int peerCode = channel.exchange(new byte[] {(byte) ('0' + code), 0})[0] - '0';
        // Stock ignores a code that it does not know.
        return new Preamble(
                pageBytes, peerCode >= 1 && peerCode <= 5 ? SMALLEST_MTU << (peerCode - 1) : mtu);
    }

    private static int exchangeInt(StockChannel channel, int mine) {
        return ByteBuffer.wrap(
                        channel.exchange(ByteBuffer.allocate(Integer.BYTES).putInt(mine).array()))
                .getInt();
    }
}
