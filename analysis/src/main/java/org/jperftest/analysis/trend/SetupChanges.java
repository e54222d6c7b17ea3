package org.jperftest.analysis.trend;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jperftest.analysis.runs.Setups;
import org.jperftest.analysis.trend.Course.Move;

/** What changed in the set-up when a figure did. */
final class SetupChanges {
    private static final int MOST_SHOWN = 6;
    private static final String REMOTE = "remote ";

    private SetupChanges() {}

    /** Such as {@code firmware changed from 28.39 to 28.41}. */
    static List<String> around(Figure figure, Move move) {
        var changes = new LinkedHashMap<String, String>();
        add(changes, figure, move.from(), move.to(), move.drift() ? " meanwhile" : "");
        // Noise can put a step a night early or late.
        if (move.from() > 0) {
            add(changes, figure, move.from() - 1, move.from(), " on " + figure.day(move.from()));
        }
        if (move.to() + 1 < figure.history().samples().size()) {
            add(changes, figure, move.to(), move.to() + 1, " on " + figure.day(move.to() + 1));
        }
        var phrases = new ArrayList<String>();
        changes.forEach(
                (name, how) -> {
                    if (how.equals(changes.get(REMOTE + name))) {
                        phrases.add(name + " changed " + how + " at both ends");
                    } else if (!name.startsWith(REMOTE)
                            || !how.equals(changes.get(name.substring(REMOTE.length())))) {
                        phrases.add(name + " changed " + how);
                    }
                });
        if (phrases.size() > MOST_SHOWN) {
            int more = phrases.size() - MOST_SHOWN;
            phrases.subList(MOST_SHOWN, phrases.size()).clear();
            phrases.add("and " + more + " more");
        }
        return phrases;
    }

    /** What only one of the nights records is not known to have changed. */
    private static void add(
            Map<String, String> changes, Figure figure, int from, int to, String when) {
        Map<String, String> after = Setups.summary(figure.history().samples().get(to).runs());
        Setups.summary(figure.history().samples().get(from).runs())
                .forEach(
                        (name, before) -> {
                            if (!after.getOrDefault(name, before).equals(before)) {
                                changes.putIfAbsent(
                                        name, "from " + before + " to " + after.get(name) + when);
                            }
                        });
    }
}
