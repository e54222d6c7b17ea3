package org.jperftest.spec;

import java.util.LinkedHashMap;

/** Settings in short. */
public final class Given {
    private Given() {}

    /** From long names without their dashes, such as {@code "size=64 all"}. */
    public static Settings settings(TestKind kind, String flags) {
        var given = new LinkedHashMap<String, String>();
        for (String flag : flags.split(" +", -1)) {
            String[] parts = flag.split("=", 2);
            if (!flag.isEmpty()) {
                given.put(parts[0], parts.length == 1 ? "true" : parts[1]);
            }
        }
        return Settings.parse(kind, given);
    }
}
