package org.jperftest.analysis.runs;

import java.math.BigDecimal;
import java.util.Optional;
import java.util.StringJoiner;
import org.jperftest.analysis.text.Text;
import org.jperftest.result.TestResult;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;

/** Rebuilds the command that repeats a run, from the effective settings in its result. */
final class CommandLines {
    private CommandLines() {}

    /** Empty unless it is one of the eight tools. */
    static Optional<String> of(TestResult result) {
        return TestKind.named(result.tool()).map(kind -> command(Settings.of(kind), result));
    }

    private static String command(Settings defaults, TestResult result) {
        var words = new StringJoiner(" ").add("jperftest").add(result.tool());
        for (var setting : result.settings().entrySet()) {
            Flag<?> flag = Flags.named(setting.getKey());
            Object value = setting.getValue();
            if (flag != null
                    && value != null
                    && flag.isRecorded()
                    && !word(value).equals(word(defaults.plain(flag)))) {
                words.add(value instanceof Boolean ? "" + flag : flag + " " + word(value));
            }
        }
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
