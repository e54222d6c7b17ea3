package org.jperftest.cli;

import static org.jperftest.spec.Flags.BOTH_DIRECTIONS;
import static org.jperftest.spec.Flags.BURST;
import static org.jperftest.spec.Flags.INLINE;
import static org.jperftest.spec.Flags.LATENCY_GAP;
import static org.jperftest.spec.Flags.LEAST_BANDWIDTH;
import static org.jperftest.spec.Flags.LEAST_MESSAGE_RATE;
import static org.jperftest.spec.Flags.MTU;
import static org.jperftest.spec.Flags.POST_LIST;
import static org.jperftest.spec.Flags.QUEUE_PAIRS;
import static org.jperftest.spec.Flags.RATE_LIMIT;
import static org.jperftest.spec.Flags.RATE_LIMIT_TYPE;
import static org.jperftest.spec.Flags.RATE_UNITS;
import static org.jperftest.spec.Flags.RECEIVE_POST_LIST;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;

/** Reads what perftest lets pass in a command line, and says what became of it. */
final class StockSpellings {
    /** Flags that perftest ignores in the tools that they are not for. */
    private static final List<Flag<?>> IGNORED_ELSEWHERE =
            List.of(
                    RATE_LIMIT,
                    RATE_UNITS,
                    RATE_LIMIT_TYPE,
                    BURST,
                    LEAST_BANDWIDTH,
                    LEAST_MESSAGE_RATE,
                    BOTH_DIRECTIONS);

    /** Flags that it takes there only with this value, as harnesses give them to every tool. */
    private static final Map<Flag<?>, String> NEUTRAL =
            Map.of(
                    QUEUE_PAIRS,
                    "1",
                    POST_LIST,
                    "1",
                    RECEIVE_POST_LIST,
                    "1",
                    INLINE,
                    "0",
                    LATENCY_GAP,
                    "0");

    private static final Pattern NUMBER_AND_LETTERS =
            Pattern.compile("([\\d.]+)\\p{Alpha}[\\p{Alpha}/]*");

    private StockSpellings() {}

    /** Changes {@code given}, the values by long name, to what {@link Settings} takes. */
    static void mend(TestKind kind, Map<String, String> given, Consumer<String> notices) {
        for (Flag<?> flag : Flags.all()) {
            String value = given.get(flag.name());
            if (value != null
                    && !flag.tests().contains(kind)
                    && (IGNORED_ELSEWHERE.contains(flag) || value.equals(NEUTRAL.get(flag)))) {
                given.remove(flag.name());
                notices.accept(flag + " has no effect in " + kind.tool() + ".");
            }
        }
        for (Flag<?> flag : List.of(LEAST_BANDWIDTH, LEAST_MESSAGE_RATE)) {
            Matcher value = NUMBER_AND_LETTERS.matcher(given.getOrDefault(flag.name(), ""));
            if (value.matches()) {
                given.put(flag.name(), value.group(1));
                notices.accept(
                        flag
                                + " "
                                + value.group()
                                + " is read as "
                                + value.group(1)
                                + " in the table's unit, as perftest reads it.");
            }
        }
        String mtu = given.getOrDefault(MTU.name(), "");
        if (mtu.matches("\\d+") && !mtu.matches("256|512|1024|2048|4096")) {
            given.remove(MTU.name());
            notices.accept("-m " + mtu + " is no RDMA MTU (256 to 4096), so the port's is used.");
        }
    }
}
