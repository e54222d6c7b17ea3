package org.jperftest.analysis.text;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.dataformat.csv.CsvGenerator;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;

/** CSV in which a spreadsheet sees numbers as numbers, and no text as a formula. */
public final class Csv {
    private Csv() {}

    public static String write(List<List<Object>> rows) {
        try {
            return new CsvMapper()
                    .enable(CsvGenerator.Feature.STRICT_CHECK_FOR_QUOTING)
                    .writeValueAsString(
                            rows.stream()
                                    .map(row -> row.stream().map(Csv::cell).toList())
                                    .toList());
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String cell(Object value) {
        return switch (value) {
            case Double number when Double.isFinite(number) ->
                    BigDecimal.valueOf(number)
                            .round(new MathContext(7))
                            .stripTrailingZeros()
                            .toPlainString();
            // Some locales split at a semicolon, and a cell would then begin after it.
            case String text -> Text.plain(text).replaceAll("(^|;)(?=[\\s\"]*[=+@-])", "$1'");
            default -> value.toString();
        };
    }
}
