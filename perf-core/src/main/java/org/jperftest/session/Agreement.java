package org.jperftest.session;

import static org.jperftest.spec.Flags.DEVICE;

import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jperftest.channel.SideChannel;
import org.jperftest.result.Failure;
import org.jperftest.session.ControlMessages.Hello;
import org.jperftest.spec.Flag.Scope;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Ineffective;
import org.jperftest.spec.Plan;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.jperftest.verbs.Devices;

/**
 * The test that the two ends have agreed on.
 *
 * @param salt the same on both, if both are jperftest
 */
record Agreement(Plan plan, long salt) {
    /** A stock peer is told nothing, so each end goes by its own flags. */
    static Agreement withStock(Settings given, boolean client, Consumer<String> notices) {
        Settings settings = Ineffective.remove(given, notices);
        return new Agreement(Plan.of(soaking(settings), client, false), 0);
    }

    /**
     * A timeline shows its own start, and perftest's margins would leave half of it out of the row.
     */
    private static Settings soaking(Settings settings) {
        boolean whole =
                settings.samplesIntervals()
                        && settings.has(Flags.DURATION)
                        && !settings.has(Flags.MARGIN)
                        && !settings.get(Flags.INFINITE);
        return whole ? settings.with(Flags.MARGIN, Duration.ZERO) : settings;
    }

    static Agreement propose(Settings given, SideChannel channel, Consumer<String> notices) {
        Settings settings = soaking(Ineffective.remove(given, notices));

        long salt = ThreadLocalRandom.current().nextLong();
        boolean sharedMemory = settings.get(DEVICE).equals(Devices.SHARED_MEMORY);
        channel.send(
                0,
                ControlMessages.encode(
                        new Hello(
                                settings.kind().tool(),
                                settings.given(Scope.CLIENT, Scope.FOLLOWS),
                                salt,
                                sharedMemory)));
        return new Agreement(Plan.of(settings, true, true), salt);
    }

    /** Takes the client's test; {@code own} gives the server's flags for it, or throws. */
    static Agreement accept(
            Function<TestKind, Settings> own,
            SideChannel channel,
            Duration timeout,
            Consumer<String> notices) {
        Hello hello = ControlMessages.decode(channel.receive(0, timeout), Hello.class);
        TestKind kind =
                Arrays.stream(TestKind.values())
                        .filter(known -> known.tool().equals(hello.tool()))
                        .findAny()
                        .orElseThrow(
                                () ->
                                        Failure.garbled(
                                                "the name of a test that this release does not"
                                                        + " have"));
        Settings mine = own.apply(kind);
        if (mine.kind() != kind) {
            throw Failure.usage(
                    "The client runs "
                            + kind.tool()
                            + " and the server "
                            + mine.kind().tool()
                            + ".",
                    "run the same tool on both ends, or `jperftest serve` on the server.");
        }
        Settings merged = mine.following(new Settings(kind, hello.settings()));
        if (hello.sharedMemory() && !merged.has(DEVICE)) {
            merged = merged.with(DEVICE, Devices.SHARED_MEMORY);
        }
        return new Agreement(
                Plan.of(Ineffective.remove(merged, notices), false, true), hello.salt());
    }
}
