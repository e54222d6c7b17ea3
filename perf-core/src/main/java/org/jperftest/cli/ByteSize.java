package org.jperftest.cli;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads sizes such as {@code 4096}, {@code 0x1000}, {@code 64k} and {@code 1GiB}, all binary. */
public final class ByteSize implements ITypeConverter<Long> {
    private static final Pattern SIZE =
            Pattern.compile(
                    "(0x\\p{XDigit}+|\\d+)(?:([kmg])(?:i?b)?|b)?", Pattern.CASE_INSENSITIVE);

    @Override
    public Long convert(String text) {
        Matcher size = SIZE.matcher(text);
        if (!size.matches()) {
            throw new TypeConversionException(
                    "'" + text + "' is not a size such as 4096, 64K, 8M or 1G");
        }
        String unit = size.group(2);
        int shift = unit == null ? 0 : 10 * (1 + "kmg".indexOf(unit.toLowerCase(Locale.ROOT)));
        try {
            return Math.multiplyExact(Long.decode(size.group(1)), 1L << shift);
        } catch (NumberFormatException | ArithmeticException e) {
            throw new TypeConversionException(
                    "'" + text + "' is too large, or has a leading zero and is not octal");
        }
    }
}
