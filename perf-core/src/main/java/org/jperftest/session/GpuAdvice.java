package org.jperftest.session;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jperftest.result.Failure;
import org.jperftest.result.Measurement;
import org.jperftest.result.Memory;
import org.jperftest.result.Problem;
import org.jperftest.spec.Flags;
import org.jperftest.verbs.CompletionStatus;

/** What both ends say when GPU memory on either of them may be why a test fails or is slow. */
final class GpuAdvice {
    /** Below this share of the port's rate, a stream of long messages is held back by something. */
    private static final double SLOW_SHARE = 0.6;

    private static final int LONG_MESSAGE = 64 * 1024;

    /** How an adapter reports that its own or its peer's PCIe access was refused. */
    private static final List<CompletionStatus> BLOCKED =
            List.of(
                    CompletionStatus.LOC_PROT_ERR,
                    CompletionStatus.REM_ACCESS_ERR,
                    CompletionStatus.REM_OP_ERR);

    private static final String CHECK_ACS =
            "repeat the test without --use_cuda. If that is sound, turn ACS off on the GPU's PCIe"
                    + " switches (`lspci -vvv | grep ACSCtl`), and set the IOMMU off or to"
                    + " pass-through; a virtual machine needs ATS.";

    private GpuAdvice() {}

    /** Says where each end's pools lie, if any do on a GPU, and whether a nearer one exists. */
    static void introduce(Findings test) {
        if (!anyOnGpu(test)) {
            return;
        }
        test.notices.add(
                "Memory: "
                        + Memory.of(test.local).describe()
                        + " here"
                        + (test.remote == null
                                ? "."
                                : ", and " + Memory.of(test.remote).describe() + " at the peer."));
        warnIfFar(test, Memory.of(test.local), test.plan.role());
        warnIfFar(test, Memory.of(test.remote), test.plan.peer().role());
        if (test.plan.kind().isPingPong()
                && test.plan.validates()
                && Memory.of(test.plan.leads() ? test.remote : test.local).onGpu()) {
            test.notices.add(
                    "The end that answers checks on a GPU, so each round trip is followed by an"
                            + " untimed pause of at least 200 us.");
        }
    }

    private static void warnIfFar(Findings test, Memory memory, String end) {
        if (memory.farWithoutNeed()) {
            test.notices.add(
                    "Warning: the %s's GPU %d is on another socket than its adapter, which can halve the rate. GPU %d is nearer. Fix: give the %s --use_cuda auto."
                            .formatted(end, memory.index(), memory.nearestIndex(), end));
        }
    }

    /** A notice if a row is far below the port's rate, which the test itself had not limited. */
    static void judge(Findings test, Measurement row) {
        double port = test.local.adapter().portGigabitsPerSecond();
        port =
                test.remote == null
                        ? port
                        : Math.min(port, test.remote.adapter().portGigabitsPerSecond());
        boolean couldFillPort =
                !test.local.adapter().software()
                        && !test.plan.kind().isLatency()
                        && row.messageBytes() >= LONG_MESSAGE
                        && !test.test.has(Flags.RATE_LIMIT)
                        && !test.test.has(Flags.RECEIVE_DELAY);
        if (anyOnGpu(test) && couldFillPort && row.gigabitsPerSecond() < SLOW_SHARE * port) {
            test.notices.addOnce(
                    Flags.CUDA,
                    "GPU memory reached %.0f%% of the port's rate. Its traffic may be taking a detour through the processor. Fix: %s"
                            .formatted(100 * row.gigabitsPerSecond() / port, CHECK_ACS));
        }
    }

    /** This end's own failure with its likely cause; empty if GPU memory does not explain it. */
    static Optional<Failure> explain(Findings test, Failure symptom) {
        Problem problem = symptom.problem();
        boolean blocked =
                problem.kind() == Problem.Kind.STALL
                        || BLOCKED.stream()
                                .anyMatch(
                                        status ->
                                                problem.cause().contains("IBV_WC_" + status + ","));
        return anyOnGpu(test)
                        && blocked
                        && problem.end() == null
                        && !problem.remedy().startsWith(CHECK_ACS)
                ? Optional.of(
                        Failure.of(
                                problem.kind(),
                                problem.cause()
                                        + " With GPU memory, that usually means that PCIe access"
                                        + " control (ACS) or the IOMMU stands between adapter and"
                                        + " GPU.",
                                CHECK_ACS + " If it fails too, " + problem.remedy()))
                : Optional.empty();
    }

    private static boolean anyOnGpu(Findings test) {
        return Stream.of(Memory.of(test.local), Memory.of(test.remote)).anyMatch(Memory::onGpu);
    }
}
