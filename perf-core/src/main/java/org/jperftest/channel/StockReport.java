package org.jperftest.channel;

import java.nio.ByteBuffer;
import org.jperftest.result.Failure;

/**
 * The result that stock's bandwidth tests trade. Bandwidths are in the sender's display unit.
 *
 * @param millionsPerSecond the message rate
 */
public record StockReport(
        long messageBytes, long messages, double peak, double average, double millionsPerSecond) {
    /** What a passive end sends. */
    public static final StockReport NONE = new StockReport(0, 0, 0, 0, 0);

    /** Trades this report for the peer's, which a passive peer leaves uninitialised. */
    public StockReport exchange(StockChannel channel) {
        return exchangeRest(channel, channel.exchange(bytes(messageBytes)));
    }

    /** The same while the peer's own run may still go on, however long that takes. */
    public StockReport exchangeAfterPeerRun(StockChannel channel) {
        return exchangeRest(channel, channel.exchangeAfterPeerRun(bytes(messageBytes)));
    }

    private StockReport exchangeRest(StockChannel channel, byte[] peerMessageBytes) {
        return new StockReport(
                ByteBuffer.wrap(peerMessageBytes).getLong(),
                trade(channel, messages),
                trade(channel, peak),
                trade(channel, average),
                trade(channel, millionsPerSecond));
    }

    /** This report, unless its figures cannot be those of a run. */
    public StockReport requirePlausible() {
        boolean rates =
                Double.isFinite(peak + average + millionsPerSecond)
                        && peak >= 0
                        && average >= 0
                        && millionsPerSecond >= 0;
        if (!rates || messages < 0 || messageBytes < 1 || messageBytes > Integer.MAX_VALUE) {
            throw Failure.garbled("a result that no run can have");
        }
        return this;
    }

    private static double trade(StockChannel channel, double mine) {
        return Double.longBitsToDouble(trade(channel, Double.doubleToLongBits(mine)));
    }

    private static long trade(StockChannel channel, long mine) {
        return ByteBuffer.wrap(channel.exchange(bytes(mine))).getLong();
    }

    private static byte[] bytes(long value) {
        return ByteBuffer.allocate(Long.BYTES).putLong(value).array();
    }
}
