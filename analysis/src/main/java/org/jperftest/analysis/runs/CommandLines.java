package org.jperftest.analysis.runs;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.jperftest.analysis.text.Text;
import org.jperftest.result.TestResult;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;

/** Rebuilds the command that repeats a run, from the effective settings in its result. */
final class CommandLines {
    /** Settings that are given by other means below, or that name the user's files. */
    private static final Set<String> LEFT_OUT =
            Set.of("json", "hlog", "csv", "junit", "out_json_file", "server", "loopback");

    private CommandLines() {}

    /** Empty unless it is one of the eight tools. */
    static Optional<String> of(TestResult result) {
        return Arrays.stream(TestKind.values())
                .filter(kind -> kind.tool().equals(result.tool()))
                .findAny()
                .map(kind -> command(new Settings(kind, Map.of()), result));
    }

    private static String command(Settings defaults, TestResult result) {
        var words = new StringJoiner(" ").add("jperftest").add(result.tool());
        result.settings()
                .forEach(
                        (name, value) -> {
                            Flag<?> flag = Flags.named(name);
                            if (flag == null || value == null || LEFT_OUT.contains(name)) {
                                return;
                            }
                            String word = word(value);
                            if (!word.equals(word(Settings.plain(defaults.get(flag))))) {
                                words.add(value instanceof Boolean ? "" + flag : flag + " " + word);
                            }
                        });
        if ("server".equals(result.role())) {
            return words.add("--server").toString();
        }
        String peer = result.remote() == null ? null : result.remote().hostname();
        return words.add(result.loopback() ? "--loopback" : peer == null ? "HOST" : word(peer))
                .toString();
    }

    private static String word(Object value) {
        return value instanceof Double number && Double.isFinite(number)
                ? BigDecimal.valueOf(number).stripTrailingZeros().toPlainString()
                : Text.shellWord(value.toString());
    }
}
