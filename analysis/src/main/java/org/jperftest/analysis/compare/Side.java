package org.jperftest.analysis.compare;

import java.util.List;
import java.util.Map;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.RunSetup.DeviceKind;
import org.jperftest.analysis.runs.Setups;
import org.jperftest.analysis.text.Text;

/** The baseline or the candidate. */
public record Side(String label, Map<String, List<Run>> tests) {
    List<Run> runsOf(String test) {
        return tests.getOrDefault(test, List.of());
    }

    List<Run> runs() {
        return tests.values().stream().flatMap(List::stream).toList();
    }

    boolean uses(DeviceKind fabric) {
        return Setups.anyOn(fabric, runs());
    }

    String describe() {
        return "%s (%s%s)"
                .formatted(
                        label,
                        Text.count(runs().size(), "run"),
                        uses(DeviceKind.SOFTWARE) ? ", software device" : "");
    }
}
