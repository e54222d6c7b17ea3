package org.jperftest.spec;

import static org.jperftest.spec.Flags.ALL_SIZES;
import static org.jperftest.spec.Flags.ANNOUNCE;
import static org.jperftest.spec.Flags.BIDIRECTIONAL;
import static org.jperftest.spec.Flags.CONNECTION;
import static org.jperftest.spec.Flags.DURATION;
import static org.jperftest.spec.Flags.HISTOGRAM_LOG;
import static org.jperftest.spec.Flags.INFINITE;
import static org.jperftest.spec.Flags.INLINE;
import static org.jperftest.spec.Flags.ITERATIONS;
import static org.jperftest.spec.Flags.LOOPBACK;
import static org.jperftest.spec.Flags.MARGIN;
import static org.jperftest.spec.Flags.MAX_RAW_SAMPLES;
import static org.jperftest.spec.Flags.ONE_NUMBER;
import static org.jperftest.spec.Flags.PIECES;
import static org.jperftest.spec.Flags.POST_LIST;
import static org.jperftest.spec.Flags.QUEUE_PAIRS;
import static org.jperftest.spec.Flags.RDMA_CM;
import static org.jperftest.spec.Flags.RECEIVE_DELAY;
import static org.jperftest.spec.Flags.REMOTE_DEVICE;
import static org.jperftest.spec.Flags.REMOTE_DEVICE_PORT;
import static org.jperftest.spec.Flags.REMOTE_GID_INDEX;
import static org.jperftest.spec.Flags.REVERSED;
import static org.jperftest.spec.Flags.SORTED_SAMPLES;
import static org.jperftest.spec.Flags.THREADS;
import static org.jperftest.spec.Flags.TX_DEPTH;
import static org.jperftest.spec.Flags.TYPE_OF_SERVICE;
import static org.jperftest.spec.Flags.UNSORTED_SAMPLES;
import static org.jperftest.spec.Flags.VALIDATE;

import java.util.List;
import org.jperftest.result.Failure;
import org.jperftest.result.Level;
import org.jperftest.spec.TestKind.Operation;
import org.jperftest.verbs.Transport;

/** Refuses the combinations of flags that make no test. */
public final class Rules {
    private final Settings settings;

    private Rules(Settings settings) {
        this.settings = settings;
    }

    /** Checks the flags of a whole test: a client's, or a server's once it knows its client. */
    public static void check(Settings settings) {
        var rules = new Rules(Ineffective.remove(settings, _ -> {}));
        rules.checkOperation();
        rules.checkLength();
        rules.checkQueues();
        rules.checkMemory();
        rules.checkOutput();
        rules.checkLimits();
    }

    /**
     * Checks a server's flags as a client's, so that it never waits for one that has refused the
     * same.
     */
    public static void checkServer(Settings settings) {
        check(settings);
    }

    /** What a stock peer cannot do. */
    static void checkForStock(Settings settings) {
        if (settings.has(VALIDATE) && settings.get(VALIDATE) != Level.OFF) {
            throw Failure.usage(
                    "--validate "
                            + settings.get(VALIDATE)
                            + " needs jperftest on both ends, and the peer is stock perftest.",
                    "leave --validate out, or run jperftest there too.");
        }
        refuseIf(
                settings.sizes().size() > 1 && !settings.get(ALL_SIZES),
                "Stock perftest cannot run a list of sizes.",
                "give both ends one size, or -a.");
        refuseIf(
                settings.kind().isLatency() && settings.get(INFINITE),
                "Stock perftest has no endless latency test.",
                "give both ends a long -D.");
        for (Flag<?> flag : List.of(REMOTE_DEVICE, REMOTE_DEVICE_PORT, REMOTE_GID_INDEX)) {
            refuseIf(
                    settings.has(flag),
                    flag + " cannot reach a stock perftest server.",
                    "give that server its own flag.");
        }
    }

    private void checkOperation() {
        TestKind kind = settings.kind();
        Transport transport = settings.get(CONNECTION);
        boolean possible =
                switch (transport) {
                    case RC -> true;
                    case UC -> !kind.fetches();
                    case UD -> kind.operation() == Operation.SEND;
                };
        refuseIf(
                !possible,
                kind.tool() + " cannot run on " + transport + ", which lacks its operation.",
                "use -c RC.");
        refuseIf(
                transport == Transport.UC && settings.get(RDMA_CM),
                "rdma_cm does not connect UC queue pairs.",
                "use -z in place of -R, or -c RC.");
        refuseIf(
                kind.operation() == Operation.ATOMIC
                        && !settings.sizes().equals(List.of((long) Long.BYTES)),
                "An atomic is always 8 bytes.",
                "leave -s out.");
        needs(TYPE_OF_SERVICE, RDMA_CM);
        refuseIf(
                settings.get(Flags.DATA_VALIDATION) && settings.get(VALIDATE) != Level.FULL,
                "--data_validation means --validate full.",
                "leave one out.");
        refuseIf(
                kind == TestKind.WRITE_LAT
                        && settings.get(Flags.WRITE_WITH_IMMEDIATE)
                        && settings.has(VALIDATE)
                        && settings.get(VALIDATE) != Level.OFF,
                "write-lat cannot validate with --write_with_imm.",
                "leave one out.");
    }

    private void checkLength() {
        boolean timed = !settings.get(DURATION).isZero();
        refuseIf(
                timed && settings.get(ALL_SIZES),
                "-a cannot go with -D or --run_infinitely.",
                "use -n, or `jperftest sweep --vary size=...`.");
        refuseIf(
                settings.get(INFINITE) && settings.sizes().size() > 1,
                "--run_infinitely would never get past the first size.",
                "give -s one size, or use -D.");

        refuseIf(
                timed
                        && settings.get(DURATION).compareTo(settings.get(MARGIN).multipliedBy(2))
                                <= 0,
                "The two margins leave nothing of the duration to measure.",
                "make -D more than twice -f.");
        excludes(Flags.LATENCY_GAP, Flags.RATE);
    }

    private void checkQueues() {
        refuseIf(
                settings.get(QUEUE_PAIRS) < settings.get(THREADS),
                "There are fewer queue pairs than threads.",
                "raise -q, or leave it out.");
        refuseIf(
                settings.get(POST_LIST) > settings.get(TX_DEPTH),
                "The post list is longer than the send queue.",
                "raise -t, or lower -l.");
        if (settings.get(PIECES) > 1) {
            refuseIf(
                    !settings.get(ALL_SIZES) && settings.get(PIECES) > settings.sizes().getFirst(),
                    "The message has fewer bytes than --sge has pieces.",
                    "lower --sge.");
            refuseIf(
                    settings.get(POST_LIST) > 1 || settings.get(INLINE) > 0,
                    "--sge cannot go with -l or -I.",
                    "leave one out.");
        }
        excludes(ANNOUNCE, Flags.WRITE_WITH_IMMEDIATE);
        if (settings.kind() == TestKind.WRITE_BW && settings.get(VALIDATE) == Level.OFF) {
            for (Flag<?> flag : List.of(ANNOUNCE, RECEIVE_DELAY)) {
                refuseIf(
                        settings.has(flag),
                        flag
                                + " needs validation, without which the target of a write does"
                                + " nothing.",
                        "leave it out, or validate between two jperftest ends.");
            }
        }
    }

    private void checkMemory() {
        excludes(Flags.CORES, Flags.NUMA_NODE);
        excludes(Flags.CPUS, Flags.NUMA_NODE);
        excludes(Flags.CPUS, Flags.CORES);
        excludes(Flags.MAPPED_FILE, Flags.HUGE_PAGES);
        excludes(Flags.MAPPED_FILE, Flags.SHARED_RECEIVES);
        refuseIf(
                settings.has(Flags.PAYLOAD_FILE) && settings.get(VALIDATE) == Level.FULL,
                "--validate full checks a payload of its own.",
                "leave it or --payload_file_path out.");
    }

    private void checkOutput() {
        checkFigure();
        if (settings.get(LOOPBACK)
                && settings.get(REVERSED)
                && !settings.kind().isPingPong()
                && !settings.get(BIDIRECTIONAL)) {
            for (Flag<?> flag : List.of(SORTED_SAMPLES, UNSORTED_SAMPLES, HISTOGRAM_LOG)) {
                refuseIf(
                        settings.has(flag),
                        flag
                                + " cannot go with --loopback --reversed, whose silent server takes"
                                + " the samples.",
                        "leave --reversed out.");
            }
        }
        for (Flag<Boolean> raw : List.of(SORTED_SAMPLES, UNSORTED_SAMPLES)) {

            refuseIf(
                    settings.get(raw) && settings.get(ITERATIONS) > MAX_RAW_SAMPLES,
                    raw + " keeps at most " + MAX_RAW_SAMPLES + " samples.",
                    "lower -n, or use --hlog.");
        }
    }

    private void checkLimits() {
        boolean latency = settings.kind().isLatency();
        boolean counted = settings.get(DURATION).isZero();
        for (Limit limit : settings.limits()) {
            Limit.Figure figure = limit.figure();
            refuseIf(
                    latency && figure.isBandwidth(),
                    settings.kind().tool() + " does not measure " + figure + ".",
                    "use --min rate or --max.");
            refuseIf(
                    latency && counted && settings.get(ITERATIONS) < figure.fewestSamples(),
                    limit.asArgument()
                            + " needs at least "
                            + figure.fewestSamples()
                            + " samples, and -n is "
                            + settings.get(ITERATIONS)
                            + ".",
                    "raise -n.");
        }
    }

    private void checkFigure() {
        String figure = settings.get(ONE_NUMBER);
        boolean latency = settings.kind().isLatency();
        refuseIf(
                !figure.isEmpty() && figure.equals("latency") != latency,
                settings.kind().tool() + " does not measure " + figure + ".",
                latency ? "use --output latency." : "use --output bandwidth or message_rate.");
    }

    private void needs(Flag<?> flag, Flag<?> other) {
        refuseIf(
                settings.has(flag) && !settings.has(other),
                flag + " needs " + other + ".",
                "add that, or leave " + flag + " out.");
    }

    private void excludes(Flag<?> flag, Flag<?> other) {
        refuseIf(
                settings.has(flag) && settings.has(other),
                flag + " cannot go with " + other + ".",
                "leave one out.");
    }

    private static void refuseIf(boolean wrong, String cause, String remedy) {
        if (wrong) {
            throw Failure.usage(cause, remedy);
        }
    }
}
