package org.jperftest.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.function.Consumer;
import org.jperftest.result.Failure;

/** Spoils a good message in seeded ways, for the parsers of what a peer sends. */
public final class Fuzz {
    private static final int ROUNDS = 1500;

    private Fuzz() {}

    /** The parser takes the message, and takes or refuses in words every spoilt form of it. */
    public static void check(byte[] good, Consumer<byte[]> parser) {
        check(good, ROUNDS, parser);
    }

    public static void check(byte[] good, int rounds, Consumer<byte[]> parser) {
        parser.accept(good);
        var random = new Random(good.length);
        int refused = 0;
        for (int round = 0; round < rounds; round++) {
            byte[] bad = spoil(good, random);
            Throwable thrown = catchThrowable(() -> parser.accept(bad));
            if (thrown != null) {
                assertThat(thrown)
                        .as("for %s", HexFormat.of().formatHex(bad))
                        .isInstanceOf(Failure.class)
                        .hasMessageNotContaining("Internal error");
                refused++;
            }
        }
        assertThat(refused).isPositive();
    }

    private static byte[] spoil(byte[] good, Random random) {
        byte[] bad = good.clone();
        int at = random.nextInt(good.length);
        switch (random.nextInt(6)) {
            case 0 -> random.nextBytes(bad);
            case 1 -> bad = Arrays.copyOf(good, random.nextInt(2 * good.length));
            case 2 -> bad[at] = (byte) (bad[at] ^ (1 << random.nextInt(Byte.SIZE)));
            case 3 -> bad[at] = good[random.nextInt(good.length)];
            case 4 -> Arrays.fill(bad, at, Math.min(at + 4, bad.length), (byte) 0xff);
            default -> Arrays.fill(bad, at, Math.min(at + 4, bad.length), (byte) 0x7f);
        }
        return bad;
    }
}
