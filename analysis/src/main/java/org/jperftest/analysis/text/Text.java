package org.jperftest.analysis.text;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import org.jperftest.analysis.stats.ConfidenceInterval;
import org.jspecify.annotations.Nullable;

/** Numbers for people to read, and other people's text made harmless. */
public final class Text {
    private static final double WIDEST_RANGE = 10;
    private static final String TOO_FEW_RUNS = "too few runs";

    private Text() {}

    /** Four significant digits, or all before the point. */
    public static String number(double value) {
        if (Math.abs(value) >= 1000 || Math.abs(value) < 1e-7 || !Double.isFinite(value)) {
            return String.format(Locale.ROOT, "%.0f", Math.abs(value) < 1 ? 0 : value);
        }
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(4));
        return rounded.setScale(rounded.scale() + 4 - rounded.precision()).toPlainString();
    }

    /** The interval of a figure, unless it is too wide to tell anything. */
    public static String range(ConfidenceInterval values) {
        // Allocation has its interval around zero, with ends from -1 upwards.
        boolean tooWide =
                values.low() > 0 ? values.high() > WIDEST_RANGE * values.low() : isTooWide(values);
        if (tooWide) {
            return TOO_FEW_RUNS;
        }
        return number(values.low()) + " to " + number(values.high());
    }

    /** A relative change with its sign, such as {@code -8.0%}. */
    public static String percent(double change) {
        return change > 100
                ? ">+10000%"
                : String.format(Locale.ROOT, "%+.1f%%", change * 100)
                        .replaceFirst("^.0\\.0%", "0.0%");
    }

    /** The interval of a change, or of one that is too wide to read just the end that tells. */
    public static String percentRange(@Nullable ConfidenceInterval change) {
        if (change == null) {
            return "";
        }
        if (!isTooWide(change)) {
            return percent(change.low()) + " to " + percent(change.high());
        }
        if (change.low() <= 0 && change.high() >= 0) {
            return TOO_FEW_RUNS;
        }
        return percent(change.low() > 0 ? change.low() : change.high()) + " or beyond";
    }

    /** Whether the ends of a change's interval are more than a factor of ten apart. */
    private static boolean isTooWide(ConfidenceInterval change) {
        return 1 + change.high() > WIDEST_RANGE * (1 + change.low());
    }

    /** A threshold without needless digits, such as {@code 2.5%}. */
    public static String threshold(double fraction) {
        return BigDecimal.valueOf(fraction).movePointRight(2).stripTrailingZeros().toPlainString()
                + "%";
    }

    /** Such as {@code 2027-01-04 02:00:00 UTC}. */
    public static String time(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS)
                .toString()
                .replace("Z", " UTC")
                .replaceFirst("(?<=\\d)T", " ");
    }

    /** Such as {@code 3.0 s} and {@code 24.0 h}. */
    public static String duration(double seconds) {
        if (seconds < 120) {
            return String.format(Locale.ROOT, "%.1f s", seconds);
        }
        return seconds < 7200
                ? String.format(Locale.ROOT, "%.1f min", seconds / 60)
                : String.format(Locale.ROOT, "%.1f h", seconds / 3600);
    }

    /** One word for a shell, on one line. */
    public static String shellWord(String word) {
        return word.matches("[\\w=,.:/+%-]+")
                ? word
                : "'" + plain(word).replace("'", "'\\''") + "'";
    }

    /** Such as {@code 1 run} and {@code 5 runs}. */
    public static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    /** Such as {@code a; b; c; and 2 more}. */
    public static String shortList(List<String> names, int most) {
        int shown = Math.min(names.size(), most);
        return String.join("; ", names.subList(0, shown))
                + (shown < names.size() ? "; and " + (names.size() - shown) + " more" : "");
    }

    /** Some of the sizes that were measured, such as {@code 7 sizes (2 to 64, 4096 bytes)}. */
    public static String sizes(Collection<Long> chosen, Collection<Long> measured) {
        List<Long> all = measured.stream().distinct().sorted().toList();
        var ranges = new ArrayList<String>();
        for (int from = 0; from < all.size(); from++) {
            if (chosen.contains(all.get(from))) {
                int to = from;
                while (to + 1 < all.size() && chosen.contains(all.get(to + 1))) {
                    to++;
                }
                ranges.add(all.get(from) + (to > from ? " to " + all.get(to) : ""));
                from = to;
            }
        }
        String bytes = String.join(", ", ranges) + " bytes";
        return chosen.size() == 1 ? bytes : chosen.size() + " sizes (" + bytes + ")";
    }

    /** A share in whole percent, rounded down so that 100% is all. */
    public static String share(double percent) {
        return percent > 0 && percent < 1 ? "under 1%" : (int) percent + "%";
    }

    /** The size of a relative change, such as {@code 4%} and {@code 8.7%}. */
    public static String magnitude(double change) {
        return percent(change).replaceFirst("[+-]", "").replace(".0%", "%");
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
