package org.jperftest.channel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import org.jperftest.testing.Fuzz;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.QueuePairAddress;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** perftest's messages. The two keys were seen on the wire from release 4.5-0.17. */
class StockProtocolTest {
    private static final Duration TIMEOUT = Duration.ofMillis(100);
    private static final byte[] LID_KEY =
            bytes("35c8:0001:000100:918420:00000400:00007f7924900000:00000000\0");
    private static final byte[] GID_KEY =
            bytes(
                    "37cb:0001:000100:d98a33:00000400:00007faa7e24e000:"
                            + "fe:80:00:00:00:00:00:00:00:00:00:00:00:00:37:cb:00000000:\0");
    private static final QueuePairAddress LARGEST =
            new QueuePairAddress(0xffff, 0xffff, 0xffffff, 0xffffff, -1, -1, new Gid(-1, -2));

    @Test
    void textKeysAreStocksByteForByte() {
        var lid =
                new QueuePairAddress(0x35c8, 1, 0x100, 0x918420, 0x400, 0x7f7924900000L, Gid.ZERO);
        assertThat(KeyFormat.LID_TEXT.encode(lid)).isEqualTo(LID_KEY);
        assertThat(KeyFormat.LID_TEXT.decode(LID_KEY)).isEqualTo(lid);
        var gid =
                new QueuePairAddress(
                        0x37cb,
                        1,
                        0x100,
                        0xd98a33,
                        0x400,
                        0x7faa7e24e000L,
                        new Gid(0xfe80L << 48, 0x37cb));
        assertThat(KeyFormat.GID_TEXT.encode(gid)).isEqualTo(GID_KEY);
        assertThat(KeyFormat.GID_TEXT.decode(GID_KEY)).isEqualTo(gid);
    }

    @Test
    void binaryKeysHaveTheirGidWhereEachReleaseWantsIt() {
        var key = new QueuePairAddress(1, 2, 3, 4, 5, 6, new Gid(7, 8));
        String head = "000000010000000200000003000000040000000500000000" + "0000000000000006";
        String tail = "00000000000000070000000000000008" + "0".repeat(16);
        assertThat(KeyFormat.BINARY.encode(key)).asHexString().isEqualTo(head + tail);
        assertThat(KeyFormat.WIDE_BINARY.encode(key))
                .asHexString()
                .isEqualTo(head + "0".repeat(16) + tail);
    }

    @ParameterizedTest
    @EnumSource
    void aKeyComesBackAsItWentAndGarbageIsRefused(KeyFormat form) {
        assertThat(form.encode(form.decode(form.encode(LARGEST)))).isEqualTo(form.encode(LARGEST));
        Fuzz.check(form.encode(LARGEST), message -> form.decode(message));
    }

    @Test
    void theGreetingIsPerftestsWithAMarkerAfterItsEnd() {
        var link = new ScriptedLink(Arrays.copyOf(bytes("6.29"), 16), true);
        assertThat(Greeting.exchange(link, true, true, TIMEOUT, () -> false))
                .isEqualTo(new Greeting(false, 6.29, false));
        byte[] ours = link.written.getFirst();
        assertThat(ours).hasSize(16).startsWith(bytes("6.28\0"));
        assertThat(greet(ours)).isEqualTo(new Greeting(true, 6.28, true));
        Fuzz.check(ours, StockProtocolTest::greet);
    }

    @Test
    void anEarlierJperftestIsNotTakenForStock() {
        assertThatThrownBy(() -> greet(Arrays.copyOf(bytes("6.06\0JPTF\1"), 16)))
                .hasMessageContaining("another revision");
    }

    @ParameterizedTest
    @CsvSource({
        "5.69,too old",
        "GET / HTTP/1.1,other than perftest's version",
        "'',other than perftest's version"
    })
    void aGreetingOfAnythingElseIsRefused(String text, String cause) {
        assertThatThrownBy(() -> greet(Arrays.copyOf(bytes(text), 16))).hasMessageContaining(cause);
    }

    @Test
    void thePreambleTradesPageLineAndMtu() {
        byte[] theirs = HexFormat.of().parseHex("00010000" + "00000080" + "3300");
        var link = new ScriptedLink(theirs, true);
        assertThat(Preamble.exchange(channel(link), 4096)).isEqualTo(new Preamble(65536, 1024));
        assertThat(link.written)
                .map(HexFormat.of()::formatHex)
                .containsExactly("00001000", "00000040", "3500");
        Fuzz.check(
                theirs,
                message -> {
                    Preamble agreed =
                            Preamble.exchange(channel(new ScriptedLink(message, true)), 4096);
                    assertThat(agreed.pageBytes()).isBetween(4096, 1 << 20);
                    assertThat(agreed.peerMtu()).isIn(256, 512, 1024, 2048, 4096);
                });
    }

    @Test
    void aReportIsFiveExchangesAndMustBePlausible() {
        byte[] theirs =
                ByteBuffer.allocate(40)
                        .putLong(64)
                        .putLong(1000)
                        .putDouble(2.5)
                        .putDouble(2)
                        .putDouble(0.5)
                        .array();
        var link = new ScriptedLink(theirs, true);
        assertThat(StockReport.NONE.exchange(channel(link)))
                .isEqualTo(new StockReport(64, 1000, 2.5, 2, 0.5));
        assertThat(link.written).hasSize(5).allMatch(message -> message.length == Long.BYTES);
        Fuzz.check(
                theirs,
                message ->
                        StockReport.NONE
                                .exchange(channel(new ScriptedLink(message, true)))
                                .requirePlausible());
    }

    @Test
    void halfAMessageIsRefusedInBoundedTime() {
        StockChannel channel = channel(new ScriptedLink(LID_KEY, false));
        assertThatThrownBy(() -> channel.exchangeAfterPeerRun(GID_KEY))
                .hasMessageContainingAll(
                        "only 59 bytes of a message of 108", "-x on both or neither");
    }

    private static Greeting greet(byte[] theirs) {
        return Greeting.exchange(
                new ScriptedLink(theirs, true), false, false, TIMEOUT, () -> false);
    }

    private static StockChannel channel(Link link) {
        return new StockChannel(link, true, TIMEOUT, () -> false);
    }

    private static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }
}
