package org.jperftest.lab.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.jperftest.lab.harness.Lab;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** Every tool's default run on each of simnic's profiles, between our ends and with stock's. */
@Tag("profile")
class ProfileMatrixTest {
    private static final boolean EFA = Lab.profile().equals("efa");

    private final Overlap cases = new Overlap(4);

    @TestFactory
    List<DynamicTest> aDefaultRunPassesOrIsRefusedWithTheTrueReason() {
        for (String tool : Pair.TOOLS) {
            cases.add(
                    tool,
                    () -> {
                        Pair pair = Pair.run(tool, "");
                        if (EFA) {
                            pair.expect(1)
                                    .explains("only UD and SRD", "does not have SRD", "-c UD");
                        } else if (lacksAtomicsFor(tool)) {
                            pair.expect(1).explains("simnic0 has no atomics");
                        } else {
                            expectChecked(pair);
                        }
                    });
        }
        for (String tool : List.of("send-bw", "send-lat")) {
            // Small enough to be signalled only now and then by default, and with the warm-up.
            cases.add(
                    tool + " -c UD",
                    () -> {
                        Pair pair = Pair.run(tool, "-c UD -s 16 --warmup 0.1");
                        expectChecked(pair);
                        assertThat(pair.toString()).doesNotContain("could not run");
                    });
        }
        return cases.tests();
    }

    @TestFactory
    List<DynamicTest> stockPassesWithItselfAndWithUs() {
        for (String tool :
                EFA
                        ? List.of("send-bw", "send-lat")
                        : List.of("send-bw", "read-bw", "atomic-lat", "write-lat")) {
            if (lacksAtomicsFor(tool)) {
                continue;
            }
            String flags = EFA ? "-n 100 -c UD" : "-n 100";
            // Stock must be told what we find out.
            String told =
                    flags
                            + switch (Lab.profile()) {
                                case "efa" -> " -x 0 -Q 1";
                                case "connectx-vf" -> " -x 0";
                                default -> "";
                            };
            End stock = End.stock(tool, told);
            End ours = End.ours(tool, flags);
            cases.add(tool + " stock with stock", () -> expectStockPair(stock));
            cases.add(tool + " as client", () -> Pair.run(stock, ours).expect(0));
            cases.add(tool + " as server", () -> Pair.run(ours, stock).expect(0));
        }
        return cases.tests();
    }

    private static void expectStockPair(End stock) {
        int port = Ports.free();
        try (Running server = stock.serve(port)) {
            Lab.await(
                    "a listener", () -> Lab.isListening(port), server.hasEnded(), server.output());
            try (Running client = stock.connect(port)) {
                client.await().expect(0);
            }
            server.await().expect(0);
        }
    }

    private static boolean lacksAtomicsFor(String tool) {
        return tool.startsWith("atomic") && Lab.profile().equals("broadcom");
    }

    private static void expectChecked(Pair pair) {
        assertThat(pair.expect(0).validations().getFirst().checked()).isPositive();
    }
}
