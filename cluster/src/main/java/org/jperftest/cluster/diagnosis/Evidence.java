package org.jperftest.cluster.diagnosis;

import java.util.List;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.diagnosis.Criterion.Judged;
import org.jperftest.cluster.result.Quantiles;
import org.jperftest.result.Problem;

/** The words for what a suspect's tests showed. */
final class Evidence {
    private Evidence() {}

    /** How many of these tests were bad, and how bad. */
    static String of(Fault fault, List<Judged> tests) {
        List<Judged> bad = tests.stream().filter(Judged::bad).toList();
        String count = bad.size() + " of " + Text.count(tests.size(), "pair");
        return switch (fault) {
            case DAMAGE -> count + " had damaged or lost messages";
            case FAILURE -> count + " failed";
            case LOSS ->
                    "%s lost %,d messages in all"
                            .formatted(
                                    count,
                                    bad.stream()
                                            .mapToLong(test -> test.sample().result().lost())
                                            .sum());
            case RATE_LIMIT, LATENCY_LIMIT -> count + " missed it";
            default -> count + figures(bad) + stalls(bad);
        };
    }

    private static String figures(List<Judged> bad) {
        List<Judged> worse =
                bad.stream().filter(test -> !test.stalled() || test.severity() > 1.05).toList();
        double value = Quantiles.median(worse.stream().mapToDouble(test -> test.sample().value()));
        if (Double.isNaN(value)) {
            return worse.isEmpty() ? " stalled" : " failed";
        }
        double ratio = Quantiles.median(worse.stream().mapToDouble(Judged::ratio));
        return worse.getFirst().sample().flow().test().kind().isLatency()
                ? " at %s us, %.1f times the good pairs' median"
                        .formatted(Text.number(value), ratio)
                : " at %s Gb/s, %.0f%% of the good pairs' median"
                        .formatted(Text.number(value), 100 * ratio);
    }

    private static String stalls(List<Judged> bad) {
        return bad.stream()
                .filter(Judged::stalled)
                .map(test -> Criterion.longestWait(test.sample().result()))
                .max(Double::compare)
                .map(nanos -> ", with waits of up to " + Text.number(nanos / 1e6) + " ms")
                .orElse("");
    }

    /** How the retests went, to follow {@link #of}. */
    static String retests(List<Judged> retests, String manner) {
        int bad = PairGraph.bad(retests);
        if (retests.isEmpty()) {
            return ", not retested";
        }
        if (bad == retests.size()) {
            return ", and again when retested" + manner;
        }
        return bad == 0
                ? ", but not when retested" + manner
                : ", and %d of %d when retested%s".formatted(bad, retests.size(), manner);
    }

    /** What a test that did not pass said, as a sentence of its own. */
    static String cause(Judged test) {
        Problem problem = test.sample().result().problem();
        return problem == null ? "" : " " + problem.cause();
    }
}
