package org.jperftest.spec;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One bound of {@code --min} or {@code --max}.
 *
 * @param value in Gb/s, messages a second, nanoseconds, a count, or percent
 * @param percent whether it is a share: of the port's rate, or of the messages sent
 * @param text as the user wrote it, such as {@code p99=3us}
 */
public record Limit(Figure figure, double value, boolean percent, String text) {
    private static final Pattern VALUE =
            Pattern.compile("(\\d+(?:\\.\\d*)?(?:e-?\\d{1,2})?|\\.\\d+)(.*)");
    private static final Map<String, Double> GIGABITS = Map.of("", 1.0, "Gb/s", 1.0, "%", 1.0);
    private static final Map<String, Double> TIMES =
            Map.of("ns", 1.0, "us", 1e3, "ms", 1e6, "s", 1e9);

    /** What can be bounded. */
    public enum Figure {
        BANDWIDTH("bandwidth"),
        INTERVAL_BANDWIDTH("interval-bandwidth"),
        RATE("rate"),
        P50("p50"),
        P99("p99"),
        P99_9("p99.9"),
        LATENCY("latency"),
        LOSS("loss"),
        PORT_ERRORS("port-errors");

        private final String label;

        Figure(String label) {
            this.label = label;
        }

        /** Whether it goes with {@code --min}, and not with {@code --max}. */
        public boolean isLeast() {
            return isBandwidth() || this == RATE;
        }

        public boolean isBandwidth() {
            return this == BANDWIDTH || this == INTERVAL_BANDWIDTH;
        }

        /** The fewest latency samples that can show it; 0 if it is no latency. */
        public long fewestSamples() {
            return switch (this) {
                case LATENCY -> 1;
                case P50 -> 2;
                case P99 -> 100;
                case P99_9 -> 1000;
                default -> 0;
            };
        }

        private Map<String, Double> units() {
            return switch (this) {
                case BANDWIDTH, INTERVAL_BANDWIDTH -> GIGABITS;
                case RATE -> Map.of("", 1.0, "k", 1e3, "K", 1e3, "M", 1e6);
                case P50, P99, P99_9, LATENCY -> TIMES;
                case LOSS -> Map.of("", 1.0, "%", 1.0);
                case PORT_ERRORS -> Map.of("", 1.0);
            };
        }

        private String wanted() {
            return switch (this) {
                case BANDWIDTH, INTERVAL_BANDWIDTH -> "Gb/s, or up to 100% of the port's rate";
                case RATE -> "messages a second, such as 500k or 2M";
                case P50, P99, P99_9, LATENCY -> "a time in ns, us, ms or s, such as 3us";
                case LOSS -> "a count of messages, or a share such as 0.1%";
                case PORT_ERRORS -> "a count";
            };
        }

        @Override
        public String toString() {
            return label;
        }
    }

    /**
     * Reads {@code NAME=VALUE}, for {@code --min} if {@code least} and otherwise for {@code --max}.
     *
     * @throws IllegalArgumentException saying what is wanted
     */
    public static Limit parse(String text, boolean least) {
        List<Figure> figures =
                Arrays.stream(Figure.values()).filter(known -> known.isLeast() == least).toList();
        Figure figure =
                figures.stream()
                        .filter(known -> text.startsWith(known + "="))
                        .findAny()
                        .orElseThrow(
                                () ->
                                        new IllegalArgumentException(
                                                "it must be NAME=VALUE, with one of the names "
                                                        + figures));
        Matcher parts = VALUE.matcher(text.substring(text.indexOf('=') + 1));
        Double unit = parts.matches() ? figure.units().get(parts.group(2)) : null;
        if (unit != null) {
            double value =
                    new BigDecimal(parts.group(1)).multiply(BigDecimal.valueOf(unit)).doubleValue();
            boolean percent = parts.group(2).equals("%");
            boolean count = figure == Figure.LOSS || figure == Figure.PORT_ERRORS;
            if (percent ? value <= 100 : !count || value == Math.rint(value)) {
                return new Limit(figure, value, percent, text);
            }
        }
        throw new IllegalArgumentException(figure + " must be " + figure.wanted());
    }

    /** With its flag, such as {@code --max p99=3us}. */
    public String asArgument() {
        return (figure.isLeast() ? "--min " : "--max ") + text;
    }

    @Override
    public String toString() {
        return text;
    }
}
