package org.jperftest.analysis.trend;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jperftest.analysis.text.Text;
import org.jperftest.analysis.trend.Course.Move;

/**
 * A figure's history and what was found in it, in words.
 *
 * @param current whether it is still being measured
 */
record Figure(History history, Course course, double threshold, Night.Per per, boolean current) {
    boolean hasEnoughNights() {
        return history.samples().size() >= Course.FEWEST_NIGHTS;
    }

    /** The change from its best level to today's, if today's is worse. */
    Optional<Move> loss() {
        return current
                ? course.loss(history.metric().higherIsBetter(), threshold)
                : Optional.empty();
    }

    boolean failsTheGate() {
        return history.gated() && loss().isPresent();
    }

    /** Those beyond the threshold, and the smaller ones too where they add up to a loss. */
    List<Move> changes() {
        Optional<Move> loss = loss();
        return course.changes().stream()
                .filter(
                        move ->
                                move.exceeds(threshold)
                                        || (loss.isPresent() && move.from() >= loss.get().from()))
                .toList();
    }

    boolean isWorse(Move move) {
        return move.isWorse(history.metric().higherIsBetter());
    }

    /** Whether its last night is a bad outlier, which may yet turn out to be a change. */
    boolean lastNightIsBad() {
        return current
                && course.outliers().stream()
                        .anyMatch(
                                night ->
                                        night.to() == history.samples().size() - 1
                                                && isWorse(night));
    }

    /** Each change, and their sum if several make the loss. */
    List<Event> events() {
        var events = new ArrayList<Event>();
        changes().forEach(move -> events.add(new Event(this, move, false, circumstances(move))));
        Move loss = loss().orElse(null);
        if (loss != null && loss.from() != course.changes().getLast().from()) {
            events.add(new Event(this, loss, true, " in all, after " + day(loss.from())));
        }
        return events;
    }

    Instant date(int night) {
        return history.samples().get(night).date();
    }

    String day(int night) {
        return per.label(date(night));
    }

    static String percent(double change) {
        return Math.abs(change) < 0.1 || change > 100
                ? Text.percent(change)
                : String.format(Locale.ROOT, "%+.0f%%", change * 100);
    }

    private String circumstances(Move move) {
        String when;
        if (!move.drift()) {
            when =
                    (current && move.equals(changes().getLast()) ? " since " : " on ")
                            + day(move.to());
        } else if (current
                && course.fitted().stream().skip(move.to() + 1L).allMatch(level -> level.isNaN())) {
            when = ", in a drift since " + day(move.from());
        } else {
            when = ", in a drift from " + day(move.from()) + " to " + day(move.to());
        }
        var parts = new ArrayList<>(List.of(when));
        parts.addAll(SetupChanges.around(this, move));
        return Text.plain(String.join("; ", parts));
    }

    String describe(Move move) {
        return Text.plain(
                "%s %s to %s %s (%s)"
                        .formatted(
                                history.name(),
                                number(move.before()),
                                number(move.after()),
                                history.metric().unit(),
                                percent(move.change())));
    }

    /** Three digits, since a level is known no better. */
    private String number(double log) {
        double value = Math.abs(history.value(log)) < 1e-7 ? 0 : history.value(log);
        return BigDecimal.valueOf(value)
                .round(new MathContext(3))
                .stripTrailingZeros()
                .toPlainString();
    }
}
