package org.jperftest.analysis.trend;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.analysis.trend.Course.Move;

/**
 * A change of one figure.
 *
 * @param sum whether it adds up several
 * @param circumstances the end of its sentence: when it came, and what changed in the set-up
 */
record Event(Figure figure, Move move, boolean sum, String circumstances) {
    /** One sentence for all the sizes at which a figure changed the same way at the same time. */
    static List<String> sentences(List<Figure> chosen, List<Figure> all) {
        var sentences = new ArrayList<String>();
        var families = new LinkedHashMap<String, List<Event>>();
        for (Figure figure : chosen) {
            for (Event event : figure.events()) {
                families.computeIfAbsent(figure.history().family(), _ -> new ArrayList<>())
                        .add(event);
            }
        }
        for (var family : families.entrySet()) {
            List<Long> sizes =
                    all.stream()
                            .map(Figure::history)
                            .filter(history -> history.family().equals(family.getKey()))
                            .map(History::bytes)
                            .toList();
            for (List<Event> left = family.getValue(); !left.isEmpty(); ) {
                Event first = left.getFirst();
                sentences.add(sentence(left.stream().filter(first::coincides).toList(), sizes));
                left.removeIf(first::coincides);
            }
        }
        return sentences;
    }

    /** Noise can put a step a night early at one size and a night late at another. */
    private boolean coincides(Event other) {
        int last = figure.history().samples().size() - 1;
        return sum == other.sum
                && move.drift() == other.move.drift()
                && figure.isWorse(move) == other.figure.isWorse(other.move)
                && !other.figure
                        .date(other.move.from())
                        .isAfter(figure.date(Math.min(move.to() + 1, last)))
                && !other.figure
                        .date(other.move.to())
                        .isBefore(figure.date(Math.max(move.from() - 1, 0)));
    }

    private static String sentence(List<Event> alike, List<Long> measured) {
        Event first = alike.getFirst();
        if (alike.size() == 1) {
            return first.figure.describe(first.move) + first.circumstances;
        }
        List<String> told = alike.stream().map(Event::circumstances).toList();
        List<String> changes =
                alike.stream()
                        .map(event -> event.move.change())
                        .sorted(comparingDouble(Math::abs))
                        .map(Figure::percent)
                        .toList();
        Set<Long> sizes = alike.stream().map(one -> one.figure.history().bytes()).collect(toSet());
        String range =
                Stream.of(changes.getFirst(), changes.getLast())
                        .distinct()
                        .collect(joining(" to "));
        String commonest =
                Collections.max(told, comparingInt(one -> Collections.frequency(told, one)));
        String family = first.figure.history().family();
        return Text.plain(family + " at " + Text.sizes(sizes, measured) + ": " + range + commonest);
    }
}
