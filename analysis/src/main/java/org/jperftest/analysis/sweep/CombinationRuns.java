package org.jperftest.analysis.sweep;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jperftest.analysis.runs.Repeats;
import org.jperftest.analysis.runs.Run;
import org.jperftest.result.Depths;
import org.jperftest.result.ExitStatus;

/** How a combination's runs have gone. */
final class CombinationRuns {
    /** Exit 1 may be a refusal or a passing fault. A second failure is taken for a refusal. */
    private static final int TRIES_BEFORE_GIVING_UP = 2;

    final Combination combination;
    final List<Run> passed = new ArrayList<>();
    final List<String> damage = new ArrayList<>();
    final List<Attempt> failures = new ArrayList<>();

    /** Those of the sweep that this one resumes. */
    final List<String> earlierFailures = new ArrayList<>();

    CombinationRuns(Combination combination) {
        this.combination = combination;
    }

    boolean neverRan() {
        return passed.isEmpty() && damage.isEmpty();
    }

    boolean brokeOff() {
        return !failures.stream().allMatch(this::isRefusal);
    }

    boolean isHopeless() {
        return neverRan()
                && (failures.size() >= TRIES_BEFORE_GIVING_UP
                        || failures.stream().anyMatch(attempt -> attempt.is(ExitStatus.BAD_USAGE)));
    }

    /** A line for each thing that a reader of the ranking must know. */
    List<String> remarks() {
        String label = combination.label();
        return Stream.of(
                        damage.stream().map(what -> "DAMAGED  " + label + ": " + what),
                        failures.stream()
                                .map(
                                        attempt ->
                                                (isRefusal(attempt) ? "Refused  " : "Broke off  ")
                                                        + label
                                                        + ": "
                                                        + attempt.cause()),
                        earlierFailures.stream()
                                .filter(_ -> failures.isEmpty())
                                .map(what -> "Earlier  " + label + ": the folder " + what),
                        combination.options().keySet().stream().flatMap(this::adjustment),
                        shrunk("tx-depth", Depths::txDepth),
                        shrunk("rx-depth", Depths::rxDepth))
                .flatMap(lines -> lines)
                .distinct()
                .toList();
    }

    private boolean isRefusal(Attempt attempt) {
        return neverRan() && attempt.mayBeRefusal();
    }

    /**
     * A tool lowers an MTU or a depth that does not fit, and two rows may then be the same test.
     */
    private Stream<String> adjustment(String option) {
        String asked = String.valueOf(combination.options().get(option));
        return passed.stream()
                .flatMap(run -> Stream.ofNullable(run.setup().settings().get(option)))
                .filter(
                        used ->
                                asked.matches("[1-9]\\d*")
                                        && used.matches("\\d+")
                                        && !used.equals(asked))
                .map(
                        used ->
                                "Adjusted  %s: ran with %s=%s."
                                        .formatted(combination.label(), option, used));
    }

    /** The pools may hold fewer messages than a depth that varies, above all at large sizes. */
    private Stream<String> shrunk(String option, ToIntFunction<Depths> used) {
        String asked = combination.options().get(option);
        return Repeats.bySize(passed).values().stream()
                .flatMap(repeats -> repeats.details().stream())
                .filter(
                        size ->
                                asked != null
                                        && size.depths() != null
                                        && size.depths().shrunk()
                                        && !asked.equals(
                                                String.valueOf(used.applyAsInt(size.depths()))))
                .limit(1)
                .map(
                        size ->
                                "Adjusted  %s: from %d bytes the pools were too small for this %s. Raise --pool-memory."
                                        .formatted(
                                                combination.label(), size.messageBytes(), option));
    }
}
