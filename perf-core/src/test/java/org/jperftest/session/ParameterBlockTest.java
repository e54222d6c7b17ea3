package org.jperftest.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import org.jperftest.channel.Greeting;
import org.jperftest.channel.ScriptedLink;
import org.jperftest.channel.StockChannel;
import org.jperftest.spec.Plan;
import org.jperftest.spec.Rules;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Against a scripted stock peer. The numbers are those that perftest 6.28 and 6.29 accept. */
class ParameterBlockTest {
    /** A default ib_write_bw's, as the 20 big-endian words before the device's attributes. */
    private static final String WRITE_BW = "0 0 2 1 0 0 1 0 0 65536 0 5000 0 1 5 0 0 0 0 0";

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    WRITE_BW   | qp=1                          | 65536   | 0 0 2 1 0 0 1 0 0 65536 0 5000 0 1 5 0 0 0 0 0
                    WRITE_BW   | duration=8 qp=3               | 65536   | 0 0 2 1 0 1 1 0 0 65536 0 0 0 3 8 0 0 0 0 0
                    WRITE_BW   | write_with_imm=true iters=9   | 65536   | 0 0 3 1 0 0 1 0 0 65536 0 9 0 1 5 0 0 0 0 0
                    READ_BW    | all=true report_gbits=true    | 8388608 | 1 0 4 1 0 0 0 0 0 8388608 0 1000 0 1 5 0 0 0 0 0
                    READ_BW    | run_infinitely=true           | 65536   | 2 0 4 1 0 1 1 0 0 65536 0 1000 0 1 5 0 0 0 0 0
                    SEND_LAT   | connection=UD                 | 2       | 0 2 0 0 0 0 1 0 0 2 0 1000 0 1 5 0 0 0 0 0
                    ATOMIC_LAT | iters=1000                    | 8       | 0 0 5 0 1 0 1 0 0 8 0 1000 0 1 5 0 0 0 0 0
                    """)
    void aClientSendsStocksNumbersItsReadsAndNoMlx5Feature(
            TestKind kind, String flags, int size, String words) {
        var given = new HashMap<String, String>();
        for (String flag : flags.split(" ", -1)) {
            given.put(flag.substring(0, flag.indexOf('=')), flag.substring(flag.indexOf('=') + 1));
        }
        byte[] theirs = block(words, 320);
        Arrays.fill(theirs, 312, 320, (byte) -1);
        assertThat(exchange(Settings.parse(kind, given), size, true, theirs))
                .isEqualTo(block(words, 320));
    }

    @ParameterizedTest
    @ValueSource(ints = {312, 320})
    void aServerAnswersInTheClientsLengthAndAgreesToItsOrder(int length) {
        byte[] theirs = block(WRITE_BW, length);
        theirs[71] = 1;
        assertThat(writeBw(false, theirs)).isEqualTo(theirs);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void flagsThatDifferAreNamed(boolean client) {
        byte[] theirs = block(WRITE_BW.replace("65536", "64").replace("5000", "7"), 320);
        assertThatThrownBy(() -> writeBw(client, theirs))
                .hasMessageContaining("different tests: -s, -n.");
    }

    @Test
    void aServerThatReadsLessThanWeSentIsExplained() {
        assertThatThrownBy(() -> writeBw(true, block(WRITE_BW, 312)))
                .hasMessageContainingAll("without libmlx5", "make jperftest the server");
    }

    @ParameterizedTest
    @CsvSource({"false,6.06,false", "false,6.27,false", "false,6.28,true", "true,6.28,false"})
    void onlyRecentStockHasIt(boolean jperftest, double version, boolean trades) {
        assertThat(new Greeting(jperftest, version, false).tradesParameters()).isEqualTo(trades);
    }

    private static byte[] writeBw(boolean client, byte[] theirs) {
        return exchange(Settings.of(TestKind.WRITE_BW), 65536, client, theirs);
    }

    /** Returns what we sent, which must be one message. */
    private static byte[] exchange(Settings settings, int size, boolean client, byte[] theirs) {
        var link = new ScriptedLink(theirs, true);
        Settings test = Rules.effective(settings, Plan.PeerTraits.PERFTEST, _ -> {});
        new ParameterBlock(test, Plan.of(test, client, Plan.PeerTraits.PERFTEST), size, false, 16)
                .exchange(new StockChannel(link, client, Duration.ZERO, () -> false));
        assertThat(link.written).hasSize(1);
        return link.written.getFirst();
    }

    private static byte[] block(String words, int length) {
        var block = ByteBuffer.allocate(length);
        Arrays.stream(words.split(" ")).mapToInt(Integer::parseInt).forEach(block::putInt);
        return block.order(ByteOrder.nativeOrder()).putInt(224, 16).array();
    }
}
