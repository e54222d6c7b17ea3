package org.jperftest.spec;

import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How a flag's value is written. A bad value is an IllegalArgumentException that says what is
 * wanted.
 */
public sealed interface Syntax<T> {
    T parse(String text);

    /** A flag without a value. */
    record Switch() implements Syntax<Boolean> {
        @Override
        public Boolean parse(String text) {
            return new OneOf<>(List.of(true, false)).parse(text);
        }
    }

    /** Any text. */
    record Text() implements Syntax<String> {
        @Override
        public String parse(String text) {
            if (text.isEmpty()) {
                throw new IllegalArgumentException("it is empty");
            }
            return text;
        }
    }

    /** A whole number: decimal, 0x hexadecimal or 0 octal, as perftest reads them. */
    record Count(long min, long max) implements Syntax<Long> {
        @Override
        public Long parse(String text) {
            try {
                return requireWithin(Long.decode(text), min, max);
            } catch (NumberFormatException e) {
                throw new IllegalArgumentException(
                        "it must be a whole number from " + min + " to " + max, e);
            }
        }
    }

    /** A {@link Count} that fits an int. */
    record Small(int min, int max) implements Syntax<Integer> {
        @Override
        public Integer parse(String text) {
            return new Count(min, max).parse(text).intValue();
        }
    }

    /** Bytes, with an optional binary unit: 4096, 64k, 8M, 1GiB. */
    record Bytes(long min, long max) implements Syntax<Long> {
        private static final Pattern SIZE =
                Pattern.compile(
                        "(0x\\p{XDigit}+|\\d+)(?:([kmg])(?:i?b)?|b)?", Pattern.CASE_INSENSITIVE);

        @Override
        public Long parse(String text) {
            Matcher size = SIZE.matcher(text);
            if (!size.matches()) {
                throw new IllegalArgumentException("it must be a size such as 4096, 64K, 8M or 1G");
            }
            String unit = size.group(2);
            int shift = unit == null ? 0 : 10 * (1 + "kmg".indexOf(unit.toLowerCase(Locale.ROOT)));
            long number = new Count(min == 0 ? 0 : 1, max).parse(size.group(1));
            return requireWithin(number > max >> shift ? -1 : number << shift, min, max);
        }
    }

    /** A number that may have a fraction. */
    record Decimal(double min, double max) implements Syntax<Double> {
        private static final Pattern NUMBER =
                Pattern.compile("(\\d+(\\.\\d*)?|\\.\\d+)([eE]-?\\d+)?");

        @Override
        public Double parse(String text) {
            double value = NUMBER.matcher(text).matches() ? Double.parseDouble(text) : Double.NaN;
            if (value >= min && value <= max) {
                return value;
            }
            throw new IllegalArgumentException(
                    "it must be a number from " + plain(min) + " to " + plain(max));
        }

        private static String plain(double number) {
            return java.math.BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
        }
    }

    /** Seconds, which may have a fraction, or a time with a unit: 500ms, 90s, 30m, 12h, 7d. */
    record Time(double min, double max) implements Syntax<Duration> {
        private static final Pattern WITH_UNIT =
                Pattern.compile("(.*?)(ms|s|m|h|d)?", Pattern.DOTALL);

        @Override
        public Duration parse(String text) {
            Matcher time = WITH_UNIT.matcher(text);
            double unit =
                    switch (time.matches() && time.group(2) != null ? time.group(2) : "s") {
                        case "ms" -> 1e-3;
                        case "m" -> 60;
                        case "h" -> 3600;
                        case "d" -> 86_400;
                        default -> 1;
                    };
            try {
                return Duration.ofNanos(
                        Math.round(
                                new Decimal(min / unit, max / unit).parse(time.group(1))
                                        * unit
                                        * 1e9));
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(
                        "it must be a number from "
                                + Decimal.plain(min)
                                + " to "
                                + Decimal.plain(max)
                                + " seconds, or a time such as 90s, 30m or 12h",
                        e);
            }
        }
    }

    /** {@link Small} numbers between commas. */
    record Numbers(int min, int max) implements Syntax<List<Integer>> {
        @Override
        public List<Integer> parse(String text) {
            return Arrays.stream(text.split(",", -1)).map(new Small(min, max)::parse).toList();
        }
    }

    /**
     * Bounds between commas, for {@code --min} if {@code least} and otherwise for {@code --max}.
     */
    record Limits(boolean least) implements Syntax<List<Limit>> {
        @Override
        public List<Limit> parse(String text) {
            return Arrays.stream(text.split(",", -1))
                    .map(one -> Limit.parse(one, least))
                    .distinct()
                    .toList();
        }
    }

    /** One of a few values, by its text in either case. */
    record OneOf<T>(List<T> choices) implements Syntax<T> {
        @Override
        public T parse(String text) {
            for (T choice : choices) {
                if (choice.toString().equalsIgnoreCase(text)) {
                    return choice;
                }
            }
            throw new IllegalArgumentException("it must be one of " + choices);
        }
    }

    /** Processor numbers and ranges, such as {@code 2,4-7}. */
    record Cpus() implements Syntax<List<Integer>> {
        public static final int MOST = 4096;

        @Override
        public List<Integer> parse(String text) {
            if (!text.matches("\\d{1,4}+(-\\d{1,4}+)?+(,\\d{1,4}+(-\\d{1,4}+)?+)*+")) {
                throw new IllegalArgumentException("it must be a list such as 2,4-7");
            }
            var cpus = new LinkedHashSet<Integer>();
            for (String range : text.split(",", -1)) {
                int first = Integer.parseInt(range.split("-", -1)[0]);
                long last =
                        requireWithin(
                                Integer.parseInt(range.substring(range.indexOf('-') + 1)),
                                first,
                                MOST - 1);
                for (int cpu = first; cpu <= last; cpu++) {
                    cpus.add(cpu);
                }
            }
            return List.copyOf(cpus);
        }
    }

    private static long requireWithin(long value, long min, long max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException("it must be from " + min + " to " + max);
        }
        return value;
    }
}
