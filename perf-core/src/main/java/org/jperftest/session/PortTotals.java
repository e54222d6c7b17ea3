package org.jperftest.session;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jperftest.host.PortCounters;
import org.jperftest.result.Failure;
import org.jspecify.annotations.Nullable;

/** What the two ports counted in a test; null for one whose counts this end does not have. */
record PortTotals(RowCounters.@Nullable Total mine, RowCounters.@Nullable Total theirs) {

    /** The error counters that rose, and by how much. */
    Map<String, Long> errors() {
        var errors = new TreeMap<String, Long>();
        forEachPort(
                (whose, total) ->
                        total.changes()
                                .forEach(
                                        (name, change) -> {
                                            if (change > 0 && PortCounters.countsErrors(name)) {
                                                errors.put(whose + Failure.printable(name), change);
                                            }
                                        }));
        return errors;
    }

    /** For each error counter that may have missed errors, a clause that says why. */
    List<String> gaps() {
        var gaps = new ArrayList<String>();
        forEachPort(
                (whose, total) -> {
                    for (String name : total.stuck()) {
                        if (PortCounters.countsErrors(name)) {
                            gaps.add(whose + Failure.printable(name) + " is stuck at its maximum");
                        }
                    }
                    total.changes()
                            .forEach(
                                    (name, change) -> {
                                        if (change < 0 && PortCounters.countsErrors(name)) {
                                            gaps.add(
                                                    whose
                                                            + Failure.printable(name)
                                                            + " was reset during the run");
                                        }
                                    });
                });
        return gaps;
    }

    private void forEachPort(BiConsumer<String, RowCounters.Total> action) {
        if (mine != null) {
            action.accept("", mine);
        }
        if (theirs != null) {
            action.accept("the peer's ", theirs);
        }
    }
}
