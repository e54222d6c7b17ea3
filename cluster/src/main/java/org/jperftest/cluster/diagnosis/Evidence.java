package org.jperftest.cluster.diagnosis;

import java.util.List;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.diagnosis.Criterion.Judged;
import org.jperftest.result.Problem;

/** The words for what a suspect's tests showed. */
final class Evidence {
    private Evidence() {}

    /** How many of these tests were bad, and how bad. */
    static String of(Criterion criterion, List<Judged> tests) {
        List<Judged> bad = tests.stream().filter(Judged::bad).toList();
        String count = bad.size() + " of " + Text.count(tests.size(), "pair");
        double ratio = Quantiles.median(bad.stream().mapToDouble(Judged::ratio));
        double value = Quantiles.median(bad.stream().mapToDouble(test -> test.sample().value()));
        return switch (criterion.symptom()) {
            case SLOW ->
                    "%s at %s Gb/s, %.0f%% of the good pairs' median"
                            .formatted(count, Text.number(value), 100 * ratio);
            case LATENCY ->
                    "%s at %s us, %.1f times the good pairs' median"
                            .formatted(count, Text.number(value), ratio);
            case DAMAGE -> count + " had damaged or lost messages";
            case UNREACHABLE, MISSING -> count + " failed";
        };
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

    /** What a test that failed said, as a sentence of its own. */
    static String cause(Judged test) {
        Problem problem = test.sample().result().problem();
        return problem == null || problem.kind() == Problem.Kind.LIMIT ? "" : " " + problem.cause();
    }
}
