package org.jperftest.channel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.testing.Fuzz;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SideChannelTest {
    private static final Duration PATIENT = Duration.ofSeconds(60);
    private static final int ABORT = -3;

    @Test
    void topicsKeepTheirOrderAndOneEndsFailureShowsOnTheOther() {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (var listener = new TcpListener(loopback, 0);
                Link near =
                        TcpLink.connect(
                                new InetSocketAddress(loopback, listener.port()),
                                PATIENT,
                                () -> false);
                Link far = listener.accept(PATIENT);
                var client = new SideChannel(near, true, PATIENT, () -> false);
                var server = new SideChannel(far, false, PATIENT, () -> false)) {
            client.send(2, new byte[] {1});
            client.send(1, new byte[SideChannel.MAX_MESSAGE_BYTES]);
            client.send(2, new byte[] {2});
            assertThat(server.receive(1)).hasSize(SideChannel.MAX_MESSAGE_BYTES);
            assertThat(server.receive(2)).containsExactly(1);
            assertThat(server.receive(2)).containsExactly(2);

            var aborting =
                    CompletableFuture.supplyAsync(() -> server.abort(Failure.usage("No.", "yes.")));
            Failure heard = catchThrowableOfType(Failure.class, () -> client.receive(0));
            assertThat(heard).hasMessage("The server reports: No.\nFix: yes.");
            assertThat(heard.status()).isEqualTo(ExitStatus.BAD_USAGE);
            near.sever();
            assertThat(aborting.join()).hasMessage("No.\nFix: yes.");
        }
    }

    @ParameterizedTest
    @CsvSource({"0,2147483647", "0,-1", "0,4194305", "257,0", "-6,0", "-1,4097", "-2,1", "-3,4097"})
    void anAbsurdFrameIsRefusedAtItsHeader(int topic, int length) {
        byte[] header = ByteBuffer.allocate(8).putInt(topic).putInt(length).array();
        assertThat(failureAfter(header, false, PATIENT)).hasMessageContaining("past the limits");
    }

    @Test
    void halfAFrameEndsAtTheTimeout() {
        byte[] half = Arrays.copyOf(frame(0, new byte[100]), 50);
        assertThat(failureAfter(half, false, Duration.ofMillis(100)))
                .hasMessageContaining("silent for 0.1 s");
    }

    @Test
    void aFloodOfMessagesThatNobodyReadsIsRefused() {
        // Zeros are empty frames on topic 0.
        assertThat(failureAfter(new byte[9 << 20], false, PATIENT))
                .hasMessageContaining("more messages than");
    }

    @Test
    void aPeersReasonCannotClaimSuccessOrActOnTheTerminal() {
        Failure failure =
                failureAfter(frame(ABORT, "\0\u001b[2Jgone".getBytes(UTF_8)), true, PATIENT);
        assertThat(failure.status()).isEqualTo(ExitStatus.BROKEN);
        assertThat(failure).hasMessage("The server reports: ?[2Jgone");
    }

    @Test
    void spoiltFramesAreRefusedInWords() {
        byte[] frames =
                ByteBuffer.allocate(36)
                        .put(frame(-1, new byte[0]))
                        .put(frame(0, Longs.encode(7)))
                        .put(frame(ABORT, "\1why".getBytes(UTF_8)))
                        .array();
        Fuzz.check(
                frames,
                300,
                script -> {
                    try (var channel =
                            new SideChannel(
                                    new ScriptedLink(script, true), true, PATIENT, () -> false)) {
                        Longs.decode(channel.receive(0), 1, 0, 100);
                    }
                });
    }

    @Test
    void numbersOfAnotherCountOrRangeAreRefused() {
        assertThat(Longs.decode(Longs.encode(1, 1L << 40), 2, 1, 1L << 40))
                .containsExactly(1, 1L << 40);
        Fuzz.check(
                Longs.encode(1, 2, 3),
                message ->
                        assertThat(Arrays.stream(Longs.decode(message, 3, 1, 9)))
                                .hasSize(3)
                                .allMatch(value -> value >= 1 && value <= 9));
    }

    private static Failure failureAfter(byte[] script, boolean closes, Duration timeout) {
        try (var channel =
                new SideChannel(new ScriptedLink(script, closes), true, timeout, () -> false)) {
            return catchThrowableOfType(Failure.class, () -> channel.receive(1));
        }
    }

    private static byte[] frame(int topic, byte[] body) {
        return ByteBuffer.allocate(8 + body.length)
                .putInt(topic)
                .putInt(body.length)
                .put(body)
                .array();
    }
}
