package org.jperftest.spec;

import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jperftest.result.Failure;
import org.jperftest.result.Level;
import org.jperftest.spec.Flag.Trait;
import org.jperftest.spec.TestKind.Operation;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** Refuses the flags that make no test, and takes out those that have nothing to do in one. */
public final class Rules {
    private final Settings settings;

    private Rules(Settings settings) {
        this.settings = settings;
    }

    /** Checks the flags of a whole test: a client's, or a server's once it knows its client. */
    public static void check(Settings given) {
        var rules = new Rules(withoutIdle(given, _ -> {}));
        rules.checkOperation();
        rules.checkLength();
        rules.checkQueues();
        rules.checkExclusions();
        rules.checkGpu();
        rules.checkOutput();
        rules.checkLimits();
    }

    /**
     * The settings that a checked test runs with, facing such a peer. Each flag that drops out gets
     * a notice.
     */
    public static Settings effective(
            Settings given, Plan.PeerTraits peer, Consumer<String> notices) {
        Settings test = withoutIdle(given, notices);
        if (!peer.stamps()) {
            checkForStock(test);
            test = test.with(Flags.VALIDATE, Level.OFF);
            new Rules(test).checkTarget();
        }
        // perftest's margins would leave half of a timeline out of its row.
        boolean whole =
                test.samplesIntervals()
                        && test.has(Flags.DURATION)
                        && !test.has(Flags.MARGIN)
                        && !test.get(Flags.INFINITE);
        return whole ? test.with(Flags.MARGIN, Duration.ZERO) : test;
    }

    /** perftest goes on in such cases, and so do we. */
    private static Settings withoutIdle(Settings given, Consumer<String> notices) {
        Settings test = given;
        for (Flag<?> flag : Flags.all()) {
            String why = test.has(flag) ? whyIdle(flag, test) : null;
            if (why != null) {
                test = test.without(flag);
                notices.accept(flag + " has no effect " + why);
            }
        }
        return test;
    }

    private static @Nullable String whyIdle(Flag<?> flag, Settings test) {
        if (flag.isIdleIn(test.kind()) && !flag.is(Trait.QUIETLY_IDLE)) {
            return "here. "
                    + (flag.isIdleIn(TestKind.SEND_BW)
                            ? flag.help()
                            : "A latency test polls for one completion.");
        }
        for (Flag.Dependency on : flag.dependencies) {
            boolean present = test.has(on.other());
            if (on.relation() == (present ? Flag.Relation.YIELDS_TO : Flag.Relation.NEEDS)) {
                return (present ? "with " : "without ") + on.other() + ".";
            }
        }
        if (flag.equals(Flags.BURST) && test.get(Flags.RATE_LIMIT_TYPE).equals("HW")) {
            return "with a hardware rate limit.";
        }
        if (flag.equals(Flags.COMPARE_THREADS) && test.get(Flags.VALIDATE) != Level.AUTO) {
            return "with --validate " + test.get(Flags.VALIDATE) + ".";
        }
        Transport transport = test.get(Flags.CONNECTION);
        return flag.equals(Flags.RETRY_COUNT) && !transport.isReliable()
                ? "on " + transport + "."
                : null;
    }

    /** What a stock peer cannot do. */
    private static void checkForStock(Settings test) {
        refuseIf(
                test.asksForValidation(),
                "--validate "
                        + test.get(Flags.VALIDATE)
                        + " needs jperftest on both ends, and the peer is stock perftest.",
                "leave --validate out, or run jperftest there too.");
        refuseIf(
                test.sizes().size() > 1 && !test.get(Flags.ALL_SIZES),
                "Stock perftest cannot run a list of sizes.",
                "give both ends one size, or -a.");
        refuseIf(
                test.kind().isLatency() && test.get(Flags.INFINITE),
                "Stock perftest has no endless latency test.",
                "give both ends a long -D.");
        for (Flag<?> flag : test.given()) {
            refuseIf(
                    flag.onServer() != null,
                    flag + " cannot reach a stock perftest server.",
                    "give that server its own flag.");
        }
    }

    private void checkOperation() {
        TestKind kind = settings.kind();
        Transport transport = settings.get(Flags.CONNECTION);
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
                transport == Transport.UC && settings.get(Flags.RDMA_CM),
                "rdma_cm does not connect UC queue pairs.",
                "use -z in place of -R, or -c RC.");
        refuseIf(
                kind.operation() == Operation.ATOMIC
                        && !settings.sizes().equals(List.of((long) Long.BYTES)),
                "An atomic is always 8 bytes.",
                "leave -s out.");
        refuseIf(
                settings.has(Flags.TYPE_OF_SERVICE) && !settings.has(Flags.RDMA_CM),
                "--tos needs --rdma_cm.",
                "add that, or leave --tos out.");
        refuseIf(
                settings.get(Flags.DATA_VALIDATION) && settings.get(Flags.VALIDATE) != Level.FULL,
                "--data_validation means --validate full.",
                "leave one out.");
    }

    private void checkLength() {
        boolean timed = settings.isTimed();
        refuseIf(
                timed && settings.get(Flags.ALL_SIZES),
                "-a cannot go with -D or --run_infinitely.",
                "use -n, or `jperftest sweep --vary size=...`.");
        refuseIf(
                settings.get(Flags.INFINITE) && settings.sizes().size() > 1,
                "--run_infinitely would never get past the first size.",
                "give -s one size, or use -D.");

        refuseIf(
                timed
                        && settings.get(Flags.DURATION)
                                        .compareTo(settings.get(Flags.MARGIN).multipliedBy(2))
                                <= 0,
                "The two margins leave nothing of the duration to measure.",
                "make -D more than twice -f.");
    }

    private void checkQueues() {
        refuseIf(
                settings.get(Flags.QUEUE_PAIRS) < settings.get(Flags.THREADS),
                "There are fewer queue pairs than threads.",
                "raise -q, or leave it out.");
        refuseIf(
                settings.get(Flags.POST_LIST) > settings.get(Flags.TX_DEPTH),
                "The post list is longer than the send queue.",
                "raise -t, or lower -l.");
        if (settings.get(Flags.SGES) > 1) {
            refuseIf(
                    !settings.get(Flags.ALL_SIZES)
                            && settings.get(Flags.SGES) > settings.sizes().getFirst(),
                    "The message has fewer bytes than --sge has pieces.",
                    "lower --sge.");
            refuseIf(
                    settings.get(Flags.POST_LIST) > 1 || settings.get(Flags.INLINE) > 0,
                    "--sge cannot go with -l or -I.",
                    "leave one out.");
        }
        checkTarget();
    }

    private void checkTarget() {
        if (settings.kind() == TestKind.WRITE_BW && settings.get(Flags.VALIDATE) == Level.OFF) {
            for (Flag<?> flag : List.of(Flags.ANNOUNCE, Flags.RECEIVE_DELAY)) {
                refuseIf(
                        settings.has(flag),
                        flag
                                + " needs validation, without which the target of a write does"
                                + " nothing.",
                        "leave it out, or validate between two jperftest ends.");
            }
        }
    }

    private void checkExclusions() {
        for (Flag<?> flag : settings.given()) {
            for (Flag.Dependency on : flag.dependencies) {
                refuseIf(
                        on.relation() == Flag.Relation.EXCLUDES && settings.has(on.other()),
                        flag + " cannot go with " + on.other() + ".",
                        "leave one out.");
            }
        }
        refuseIf(
                settings.has(Flags.PAYLOAD_FILE) && settings.get(Flags.VALIDATE) == Level.FULL,
                "--validate full checks a payload of its own.",
                "leave it or --payload_file_path out.");
    }

    private void checkGpu() {
        refuseIf(
                settings.get(Flags.CUDA_DMABUF) && !settings.usesGpu(),
                "--use_cuda_dmabuf needs --use_cuda.",
                "add that, or leave it out.");
        refuseIf(
                settings.get(Flags.CUDA_PCIE_MAPPING) && !settings.get(Flags.CUDA_DMABUF),
                "--use_cuda_pcie_mapping needs --use_cuda_dmabuf.",
                "add that, or leave it out.");
        if (!settings.usesGpu()) {
            return;
        }
        refuseIf(
                settings.kind() == TestKind.WRITE_LAT && !settings.get(Flags.WRITE_WITH_IMMEDIATE),
                "write-lat polls memory, which the processor cannot do on a GPU.",
                "add --write_with_imm on both ends.");
        long shortest = settings.get(Flags.ALL_SIZES) ? 2 : settings.sizes().getFirst();
        refuseIf(
                shortest <= settings.get(Flags.INLINE),
                "A message on a GPU cannot be posted inline.",
                "leave -I out on both ends.");
        refuseIf(
                settings.get(Flags.SGES) > 1,
                "--sge may copy pieces with the processor, which cannot reach a GPU's memory.",
                "leave it or --use_cuda out.");
    }

    private void checkOutput() {
        checkFigure();
        if (settings.get(Flags.LOOPBACK)
                && settings.get(Flags.REVERSED)
                && !settings.kind().isPingPong()
                && !settings.get(Flags.BIDIRECTIONAL)) {
            for (Flag<?> flag :
                    List.of(Flags.SORTED_SAMPLES, Flags.UNSORTED_SAMPLES, Flags.HISTOGRAM_LOG)) {
                refuseIf(
                        settings.has(flag),
                        flag
                                + " cannot go with --loopback --reversed, whose silent server takes"
                                + " the samples.",
                        "leave --reversed out.");
            }
        }
        for (Flag<Boolean> raw : List.of(Flags.SORTED_SAMPLES, Flags.UNSORTED_SAMPLES)) {

            refuseIf(
                    settings.get(raw) && settings.get(Flags.ITERATIONS) > Flags.MAX_RAW_SAMPLES,
                    raw + " keeps at most " + Flags.MAX_RAW_SAMPLES + " samples.",
                    "lower -n, or use --hlog.");
        }
    }

    private void checkLimits() {
        boolean latency = settings.kind().isLatency();
        boolean counted = settings.get(Flags.DURATION).isZero();
        for (Limit limit : settings.limits()) {
            Limit.Figure figure = limit.figure();
            refuseIf(
                    latency && figure.isBandwidth(),
                    settings.kind().tool() + " does not measure " + figure + ".",
                    "use --min rate or --max.");
            refuseIf(
                    latency && counted && settings.get(Flags.ITERATIONS) < figure.fewestSamples(),
                    limit.asArgument()
                            + " needs at least "
                            + figure.fewestSamples()
                            + " samples, and -n is "
                            + settings.get(Flags.ITERATIONS)
                            + ".",
                    "raise -n.");
        }
    }

    private void checkFigure() {
        String figure = settings.get(Flags.ONE_NUMBER);
        boolean latency = settings.kind().isLatency();
        refuseIf(
                !figure.isEmpty() && figure.equals("latency") != latency,
                settings.kind().tool() + " does not measure " + figure + ".",
                latency ? "use --output latency." : "use --output bandwidth or message_rate.");
    }

    private static void refuseIf(boolean wrong, String cause, String remedy) {
        if (wrong) {
            throw Failure.usage(cause, remedy);
        }
    }
}
