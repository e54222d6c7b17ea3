package org.jperftest.api;

import java.util.Map;
import java.util.Objects;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.jspecify.annotations.Nullable;

/**
 * One of the eight tests with its {@link Options}. Immutable: each option returns a changed copy.
 * What is not given has the command line's default.
 */
public abstract sealed class TestSpec {
    private final Settings settings;

    private TestSpec(Settings settings) {
        this.settings = settings;
    }

    /** {@code send-bw} with its defaults. */
    public static SendBandwidth sendBandwidth() {
        return (SendBandwidth) of(TestKind.SEND_BW, Map.of());
    }

    /** {@code write-bw} with its defaults. */
    public static WriteBandwidth writeBandwidth() {
        return (WriteBandwidth) of(TestKind.WRITE_BW, Map.of());
    }

    /** {@code read-bw} with its defaults. */
    public static ReadBandwidth readBandwidth() {
        return (ReadBandwidth) of(TestKind.READ_BW, Map.of());
    }

    /** {@code atomic-bw} with its defaults. */
    public static AtomicBandwidth atomicBandwidth() {
        return (AtomicBandwidth) of(TestKind.ATOMIC_BW, Map.of());
    }

    /** {@code send-lat} with its defaults. */
    public static SendLatency sendLatency() {
        return (SendLatency) of(TestKind.SEND_LAT, Map.of());
    }

    /** {@code write-lat} with its defaults. */
    public static WriteLatency writeLatency() {
        return (WriteLatency) of(TestKind.WRITE_LAT, Map.of());
    }

    /** {@code read-lat} with its defaults. */
    public static ReadLatency readLatency() {
        return (ReadLatency) of(TestKind.READ_LAT, Map.of());
    }

    /** {@code atomic-lat} with its defaults. */
    public static AtomicLatency atomicLatency() {
        return (AtomicLatency) of(TestKind.ATOMIC_LAT, Map.of());
    }

    /**
     * A test from text, by the long names of its flags, such as {@code size} and {@code 64K}.
     *
     * @throws Failure unless each is a good value of a flag of this test
     */
    public static TestSpec of(TestKind kind, Map<String, String> flags) {
        return of(new Settings(kind, flags));
    }

    static TestSpec of(Settings settings) {
        return switch (settings.kind()) {
            case SEND_BW -> new SendBandwidth(settings);
            case WRITE_BW -> new WriteBandwidth(settings);
            case READ_BW -> new ReadBandwidth(settings);
            case ATOMIC_BW -> new AtomicBandwidth(settings);
            case SEND_LAT -> new SendLatency(settings);
            case WRITE_LAT -> new WriteLatency(settings);
            case READ_LAT -> new ReadLatency(settings);
            case ATOMIC_LAT -> new AtomicLatency(settings);
        };
    }

    /** Which of the eight it is. */
    public TestKind kind() {
        return settings.kind();
    }

    /** The options that were given, as {@link #of(TestKind, Map)} takes them. */
    public Map<String, String> flags() {
        return settings.given(Flag.Scope.values());
    }

    Settings settings() {
        return settings;
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof TestSpec spec
                && spec.kind() == kind()
                && spec.flags().equals(flags());
    }

    @Override
    public final int hashCode() {
        return Objects.hash(kind(), flags());
    }

    @Override
    public String toString() {
        return kind().tool() + " " + flags();
    }

    /** {@code send-bw}. */
    public static final class SendBandwidth extends TestSpec
            implements Options.Sends<SendBandwidth>, Options.Streams<SendBandwidth> {
        private SendBandwidth(Settings settings) {
            super(settings);
        }
    }

    /** {@code write-bw}. */
    public static final class WriteBandwidth extends TestSpec
            implements Options.Writes<WriteBandwidth>, Options.Streams<WriteBandwidth> {
        private WriteBandwidth(Settings settings) {
            super(settings);
        }

        /** Validated writes for each one that carries immediate data: {@code --announce}. */
        public WriteBandwidth announce(int count) {
            return with(Flags.ANNOUNCE, count);
        }
    }

    /** {@code read-bw}. */
    public static final class ReadBandwidth extends TestSpec
            implements Options.Sizes<ReadBandwidth>,
                    Options.Fetches<ReadBandwidth>,
                    Options.Bandwidth<ReadBandwidth> {
        private ReadBandwidth(Settings settings) {
            super(settings);
        }
    }

    /** {@code atomic-bw}. */
    public static final class AtomicBandwidth extends TestSpec
            implements Options.Atomics<AtomicBandwidth>, Options.Bandwidth<AtomicBandwidth> {
        private AtomicBandwidth(Settings settings) {
            super(settings);
        }
    }

    /** {@code send-lat}. */
    public static final class SendLatency extends TestSpec
            implements Options.Sends<SendLatency>,
                    Options.Events<SendLatency>,
                    Options.Gap<SendLatency> {
        private SendLatency(Settings settings) {
            super(settings);
        }
    }

    /** {@code write-lat}. */
    public static final class WriteLatency extends TestSpec
            implements Options.Writes<WriteLatency>, Options.Gap<WriteLatency> {
        private WriteLatency(Settings settings) {
            super(settings);
        }
    }

    /** {@code read-lat}. */
    public static final class ReadLatency extends TestSpec
            implements Options.Sizes<ReadLatency>,
                    Options.Fetches<ReadLatency>,
                    Options.Schedule<ReadLatency> {
        private ReadLatency(Settings settings) {
            super(settings);
        }
    }

    /** {@code atomic-lat}. */
    public static final class AtomicLatency extends TestSpec
            implements Options.Atomics<AtomicLatency>, Options.Schedule<AtomicLatency> {
        private AtomicLatency(Settings settings) {
            super(settings);
        }
    }
}
