package org.jperftest.cluster.plan;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jperftest.spec.Flag;
import org.jperftest.spec.TestKind;

/**
 * One of the eight tests with its options.
 *
 * @param flags by long name, as the user wrote them
 */
public record Workload(TestKind kind, Map<String, String> flags) {
    public Workload {
        requireNonNull(kind);
        flags = Collections.unmodifiableMap(new TreeMap<>(Map.copyOf(flags)));
    }

    public Workload with(Flag<?> flag, Object value) {
        var changed = new HashMap<>(flags);
        changed.put(flag.name(), value.toString());
        return new Workload(kind, changed);
    }

    public Workload without(List<Flag<?>> unwanted) {
        var changed = new HashMap<>(flags);
        unwanted.forEach(flag -> changed.remove(flag.name()));
        return new Workload(kind, changed);
    }

    public boolean has(Flag<?> flag) {
        return flags.containsKey(flag.name());
    }

    /** Whether the measured data runs from the server to the client. */
    public boolean pulls() {
        return kind == TestKind.READ_BW;
    }
}
