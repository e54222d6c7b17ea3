package org.jperftest.channel;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;

/**
 * perftest's first exchange, the version. Stock reads only the leading number, so the bytes after
 * it tell another jperftest that it may speak our own protocol.
 *
 * @param version the number that the peer announced
 * @param wantsFreshServer whether a client asks a standing server to run its test in a new JVM
 */
public record Greeting(boolean jperftest, double version, boolean wantsFreshServer) {
    private static final int BYTES = 16;

    /** The first release with the parameter block. A later number would change stock's keys. */
    private static final String ANNOUNCED = "6.28";

    private static final String SIGNATURE = "\0JPTF";
    private static final String MARKER = ANNOUNCED + SIGNATURE;
    private static final byte REVISION = 3;
    private static final double OLDEST_STOCK = 5.70;

    public static Greeting exchange(
            Link link,
            boolean client,
            boolean wantsFreshServer,
            Duration timeout,
            BooleanSupplier interrupted) {
        byte[] mine = Arrays.copyOf(MARKER.getBytes(StandardCharsets.US_ASCII), BYTES);
        mine[MARKER.length()] = REVISION;
        mine[MARKER.length() + 1] = (byte) (wantsFreshServer ? 1 : 0);

        byte[] theirs = new StockChannel(link, client, timeout, interrupted).exchange(mine);
        Service.throwIfRefusal(theirs, link, timeout);
        return parse(theirs);
    }

    /** Whether the peer is a stock perftest that trades its parameters after the preamble. */
    public boolean tradesParameters() {
        return !jperftest && version >= Double.parseDouble(ANNOUNCED);
    }

    static Greeting parse(byte[] message) {
        String text = new String(message, StandardCharsets.ISO_8859_1);
        String number = text.substring(0, Math.max(text.indexOf(0), 0));
        if (!number.matches("\\d+\\.\\d+")) {
            throw Failure.garbled("something other than perftest's version");
        }
        boolean jperftest = text.startsWith(SIGNATURE, ANNOUNCED.length());
        if (jperftest && message[MARKER.length()] != REVISION) {
            throw Failure.of(
                    Problem.Kind.PROTOCOL,
                    "The peer is a jperftest that speaks another revision of the protocol.",
                    "run the same release on both ends.");
        }
        double version = Double.parseDouble(number);
        if (version < OLDEST_STOCK) {
            throw Failure.of(
                    Problem.Kind.PROTOCOL,
                    "The peer is perftest " + number + ", whose protocol is too old.",
                    "upgrade it to one that announces 5.70 or later.");
        }
        return new Greeting(jperftest, version, jperftest && message[MARKER.length() + 1] == 1);
    }
}
