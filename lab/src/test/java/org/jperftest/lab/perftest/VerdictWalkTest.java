package org.jperftest.lab.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/**
 * Random flags, with and without a fault and a break-off. Each verdict is held against what simnic
 * says it injected. {@code JPERFTEST_WALK=SEED:CASES} walks elsewhere, or further.
 */
@Tag("simnic")
class VerdictWalkTest {
    private static final int EVERY = 37;

    /**
     * One case.
     *
     * @param fault empty for none
     * @param signal what ends the client early; empty for nothing
     */
    private record Case(
            String tool, String transport, int sges, String flags, String fault, String signal) {
        static Case draw(Random random) {
            String tool =
                    pick(
                            random,
                            "send-bw",
                            "send-bw",
                            "write-bw",
                            "write-bw",
                            "read-bw",
                            "atomic-bw",
                            "send-lat",
                            "write-lat",
                            "read-lat");
            String transport =
                    tool.startsWith("send")
                            ? pick(random, "RC", "RC", "UC", "UD")
                            : tool.startsWith("write") ? pick(random, "RC", "UC") : "RC";
            String fault = pick(random, "", "drop", "duplicate", "stale", "corrupt");
            int sges = tool.matches("(send|write)-bw") ? pick(random, 1, 1, 3, 9) : 1;
            // Only a full check can see damage between a message's first and last bytes.
            boolean full = fault.equals("corrupt") || sges > 1 || random.nextBoolean();
            String flags =
                    "-c "
                            + transport
                            + (full ? " --validate full" : "")
                            + (tool.startsWith("atomic")
                                    ? ""
                                    : " -s " + pick(random, 1000, 2500, 4096));
            if (tool.endsWith("bw")) {
                int depth = pick(random, 1, 7, 128, 700);
                flags +=
                        " -t "
                                + depth
                                + pick(random, "", " -q 3", " --threads 2")
                                + pick(random, "", "", " -b")
                                + pick(random, "", " -Q 1", " -Q 5")
                                + pick(random, "", "", " -r 9")
                                + (sges > 1
                                        ? " --sge " + sges
                                        : depth > 4 ? pick(random, "", " -l 4") : "");
            }
            var drawn = new Case(tool, transport, sges, flags, fault, "");
            return drawn.stalls()
                    ? drawn
                    : new Case(
                            tool,
                            transport,
                            sges,
                            flags,
                            fault,
                            pick(random, "", "", "TERM", "KILL"));
        }

        /** A ping-pong cannot go on without its message. */
        boolean stalls() {
            return (tool.equals("send-lat") && fault.equals("drop"))
                    || (tool.equals("write-lat") && fault.matches("drop|stale"));
        }

        /**
         * Whether the fault is one that the transport allows. A UC write that left its slot alone
         * looks like one.
         */
        boolean isLoss() {
            return !transport.equals("RC")
                    && (fault.equals("drop")
                            || (fault.equals("stale") && tool.startsWith("write")));
        }

        @SafeVarargs
        private static <T> T pick(Random random, T... choices) {
            return choices[random.nextInt(choices.length)];
        }
    }

    @TestFactory
    List<DynamicTest> eachVerdictMatchesWhatWasInjected() {
        String[] walk = System.getenv().getOrDefault("JPERFTEST_WALK", "1:30").split(":", 2);
        var random = new Random(Long.parseLong(walk[0]));
        var cases = new Overlap(3);
        for (int i = Integer.parseInt(walk[1]); i > 0; i--) {
            Case drawn = Case.draw(random);
            cases.add(drawn.toString(), () -> check(drawn));
        }
        return cases.tests();
    }

    private static void check(Case test) {
        String patience = test.stalls() ? " --timeout 4" : "";
        String length = test.signal().isEmpty() ? " -n 400" : " -D 100 -f 0";
        Injected injected = Injected.create();
        End client =
                injected.watching(End.process(test.tool(), test.flags() + length + patience))
                        .env("SIMNIC_GBPS", 0.5);
        client =
                test.fault().isEmpty()
                        ? client
                        : client.env("SIMNIC_FAULT", test.fault() + ":" + EVERY);
        int port = Ports.free();
        try (Running serving = End.ours(test.tool(), patience).serve(port);
                Running calling = client.connect(port)) {
            if (!test.signal().isEmpty()) {
                injected.awaitMessages(3000, calling);
                calling.signal(test.signal());
            }
            var pair = new Pair(serving.await(), calling.await());
            for (Ended end : test.signal().equals("KILL") ? List.of(pair.server()) : pair.both()) {
                judge(test, injected.faults(), end, pair + "\nfaults=" + injected.faults());
            }
        }
    }

    private static void judge(Case test, long faults, Ended end, String story) {
        Counts counts = Counts.of(end.result().validation());
        long damage =
                counts.duplicated()
                        + counts.reordered()
                        + counts.corrupt()
                        + (test.transport().equals("RC") ? counts.lost() : 0);
        boolean whole = test.signal().isEmpty() && !(test.stalls() && faults > 0);
        assertThat(end.outcome().exit()).as(story).isEqualTo(damage > 0 ? 3 : whole ? 0 : 1);
        if (faults == 0 || (test.isLoss() && test.fault().equals("drop"))) {
            assertThat(damage).as(story).isZero();
        } else if (!test.isLoss()) {
            assertThat(damage).as(story).isBetween(1L, faults);
        }
        if (whole && test.sges() == 1) {
            // Without back-pressure, a send that finds no receive is lost too.
            assertThat(test.isLoss() ? damage + counts.lost() : damage)
                    .as(story)
                    .isBetween(faults, test.isLoss() ? Long.MAX_VALUE : faults);
        }
    }
}
