package org.jperftest.cli;

import java.time.Duration;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a time in seconds, which may have a fraction. */
public final class Seconds implements ITypeConverter<Duration> {
    private static final Pattern DECIMAL = Pattern.compile("\\d{1,9}(\\.\\d*)?|\\.\\d+");

    @Override
    public Duration convert(String text) {
        if (!DECIMAL.matcher(text).matches()) {
            throw new TypeConversionException(
                    "'" + text + "' is not a number of seconds such as 10 or 0.5");
        }
        return Duration.ofNanos(Math.round(Double.parseDouble(text) * 1e9));
    }
}
