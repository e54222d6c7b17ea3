package org.jperftest.analysis.text;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import org.jperftest.analysis.stats.Interval;
import org.jspecify.annotations.Nullable;

/** Numbers for people to read, and other people's text made harmless. */
public final class Text {
    private Text() {}

    /** Four significant digits, or all before the point. */
    public static String number(double value) {
        if (Math.abs(value) >= 1000 || Math.abs(value) < 1e-7 || !Double.isFinite(value)) {
            return String.format(Locale.ROOT, "%.0f", Math.abs(value) < 1 ? 0 : value);
        }
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(4));
        return rounded.setScale(rounded.scale() + 4 - rounded.precision()).toPlainString();
    }

    public static String range(Interval values) {
        return number(values.low()) + " to " + number(values.high());
    }

    /** A relative change with its sign, such as {@code -8.0%}. */
    public static String percent(double change) {
        return change > 100
                ? ">+10000%"
                : String.format(Locale.ROOT, "%+.1f%%", change * 100)
                        .replaceFirst("^.0\\.0%", "0.0%");
    }

    public static String percentRange(@Nullable Interval change) {
        return change == null ? "" : percent(change.low()) + " to " + percent(change.high());
    }

    /** Such as {@code 1 run} and {@code 5 runs}. */
    public static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    /** One line that cannot steer a terminal. */
    public static String plain(String text) {
        return text.replaceAll("\\p{Cc}", " ");
    }

    /** One line that cannot become markup or end a table cell. */
    public static String markdown(String text) {
        return plain(text)
                .replaceAll("[\\\\`*\\[\\]<>|&~$]|(?<!\\p{Alnum})_|_(?!\\p{Alnum})", "\\\\$0");
    }
}
