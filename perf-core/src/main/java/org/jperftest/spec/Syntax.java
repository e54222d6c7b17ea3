package org.jperftest.spec;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The values that a flag takes, and how they are written. A bad value is an
 * IllegalArgumentException that says what is wanted.
 *
 * @param reader throws a NumberFormatException for text that it cannot read
 * @param wanted words that can follow "it must be"
 */
public record Syntax<T>(Function<String, T> reader, Predicate<T> allows, String wanted) {
    /** The most processors that a list can name. */
    public static final int MOST_CPUS = 4096;

    /** A flag without a value. */
    public static final Syntax<Boolean> SWITCH = oneOf(true, false);

    public static final Syntax<String> TEXT =
            new Syntax<>(text -> text, text -> !text.isEmpty(), "more than empty");

    /** Processor numbers and ranges, such as {@code 2,4-7}. */
    public static final Syntax<List<Integer>> CPUS =
            new Syntax<>(
                    text ->
                            Arrays.stream(text.split(",", -1))
                                    .flatMapToInt(Syntax::range)
                                    .distinct()
                                    .boxed()
                                    .toList(),
                    cpus ->
                            !cpus.isEmpty()
                                    && cpus.stream().allMatch(cpu -> cpu >= 0 && cpu < MOST_CPUS),
                    "a list such as 2,4-7, of numbers below " + MOST_CPUS);

    /** A GPU's number, or {@code auto}. */
    public static final Syntax<String> GPU =
            new Syntax<>(
                    text ->
                            text.equalsIgnoreCase(GpuOptions.NEAREST)
                                    ? GpuOptions.NEAREST
                                    : Integer.decode(text).toString(),
                    text -> text.matches("\\d{1,4}|" + GpuOptions.NEAREST),
                    "a GPU's number, or " + GpuOptions.NEAREST);

    /**
     * A PCI function, read as lspci, nvidia-smi or sysfs writes it, and kept in the form of sysfs.
     */
    public static final Syntax<String> PCI_ADDRESS =
            new Syntax<>(
                    Syntax::pciAddress,
                    text -> text.matches("[0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}\\.[0-7]"),
                    "a PCI address such as 0000:5d:00.0");

    private static final Pattern PCI_FUNCTION =
            Pattern.compile("(?:(\\p{XDigit}{1,8}):)?(\\p{XDigit}{2}:\\p{XDigit}{2})(\\.[0-7])?");
    private static final Pattern SIZE =
            Pattern.compile("(?i)(0x\\p{XDigit}+|\\d+)(?:([kmg])(?:i?b)?|b)?");
    private static final Pattern DECIMAL =
            Pattern.compile("(?:\\d+(?:\\.\\d*)?|\\.\\d+)(?:[eE]-?\\d+)?");
    private static final Pattern TIME = Pattern.compile("(" + DECIMAL + ")(ms|s|m|h|d|)");
    private static final Pattern RANGE = Pattern.compile("(\\d{1,4})(?:-(\\d{1,4}))?");
    private static final Map<String, Double> SECONDS =
            Map.of("", 1.0, "ms", 1e-3, "s", 1.0, "m", 60.0, "h", 3600.0, "d", 86_400.0);

    public T parse(String text) {
        try {
            return require(reader.apply(text));
        } catch (NumberFormatException | ArithmeticException e) {
            throw new IllegalArgumentException("it must be " + wanted, e);
        }
    }

    /** Returns the value if it is a good one. */
    public T require(T value) {
        if (!allows.test(value)) {
            throw new IllegalArgumentException("it must be " + wanted);
        }
        return value;
    }

    /** Any flag's value as a user would type it. */
    public static String text(Object value) {
        return switch (value) {
            case Duration time ->
                    plain(
                            BigDecimal.valueOf(time.getSeconds())
                                    .add(BigDecimal.valueOf(time.getNano(), 9)));
            case Double number when Double.isFinite(number) -> plain(BigDecimal.valueOf(number));
            case List<?> list -> list.stream().map(Syntax::text).collect(joining(","));
            default -> value.toString();
        };
    }

    /** A whole number: decimal, 0x hexadecimal or 0 octal, as perftest reads them. */
    public static Syntax<Long> count(long min, long max) {
        return new Syntax<>(
                Long::decode,
                value -> value >= min && value <= max,
                "a whole number from " + min + " to " + max);
    }

    /** A {@link #count} that fits an int. */
    public static Syntax<Integer> small(int min, int max) {
        return new Syntax<>(
                Integer::decode, value -> value >= min && value <= max, count(min, max).wanted);
    }

    /** Bytes, with an optional binary unit: 4096, 64k, 8M, 1GiB. */
    public static Syntax<Long> bytes(long min, long max) {
        return new Syntax<>(
                text -> {
                    Matcher size = match(SIZE, text);
                    String unit = size.group(2);
                    int power = unit == null ? 0 : 1 + "kmg".indexOf(unit.toLowerCase(Locale.ROOT));
                    return Math.multiplyExact(Long.decode(size.group(1)), 1L << (10 * power));
                },
                count(min, max).allows,
                "a size such as 4096, 64K, 8M or 1G, from " + min + " to " + max);
    }

    /** A number that may have a fraction. */
    public static Syntax<Double> decimal(double min, double max) {
        return new Syntax<>(
                text -> Double.valueOf(match(DECIMAL, text).group()),
                value -> value >= min && value <= max,
                "a number from " + text(min) + " to " + text(max));
    }

    /** Seconds, which may have a fraction, or a time with a unit: 500ms, 90s, 30m, 12h, 7d. */
    public static Syntax<Duration> time(double min, double max) {
        Syntax<Double> seconds = decimal(min, max);
        return new Syntax<>(
                text -> {
                    Matcher time = match(TIME, text);
                    double unit = SECONDS.getOrDefault(time.group(2), 1.0);
                    return Duration.ofNanos(
                            Math.round(Double.parseDouble(time.group(1)) * unit * 1e9));
                },
                time -> seconds.allows.test(Double.valueOf(text(time))),
                seconds.wanted + " seconds, or a time such as 90s, 30m or 12h");
    }

    /** One of a few values, by its text in either case. */
    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only read.
    public static <T> Syntax<T> oneOf(T... values) {
        List<T> choices = List.of(values);
        return new Syntax<>(
                text ->
                        choices.stream()
                                .filter(choice -> choice.toString().equalsIgnoreCase(text))
                                .findAny()
                                .orElseThrow(NumberFormatException::new),
                choices::contains,
                "one of " + choices);
    }

    /** Bounds between commas: for {@code --min} if {@code least}, otherwise for {@code --max}. */
    public static Syntax<List<Limit>> limits(boolean least) {
        return new Syntax<Limit>(
                        text -> Limit.parse(text, least),
                        limit -> limit.figure().isLeast() == least,
                        "a limit of that kind")
                .list(Integer.MAX_VALUE);
    }

    /** So many such values at most, between commas. */
    public Syntax<List<T>> list(int most) {
        return new Syntax<>(
                text -> Arrays.stream(text.split(",", -1)).map(reader).toList(),
                values ->
                        !values.isEmpty()
                                && values.size() <= most
                                && values.stream().allMatch(allows),
                wanted + (most == Integer.MAX_VALUE ? "" : ", or a list of up to " + most));
    }

    private static String pciAddress(String text) {
        Matcher function = match(PCI_FUNCTION, text.toLowerCase(Locale.ROOT));
        return "%04x:%s%s"
                .formatted(
                        Long.parseLong(requireNonNullElse(function.group(1), "0"), 16),
                        function.group(2),
                        requireNonNullElse(function.group(3), ".0"));
    }

    private static IntStream range(String text) {
        Matcher range = match(RANGE, text);
        int first = Integer.parseInt(range.group(1));
        int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
        return IntStream.rangeClosed(first, small(first, MOST_CPUS - 1).require(last));
    }

    private static Matcher match(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        if (!matcher.matches()) {
            throw new NumberFormatException();
        }
        return matcher;
    }

    private static String plain(BigDecimal number) {
        return number.stripTrailingZeros().toPlainString();
    }
}
