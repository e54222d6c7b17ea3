package org.jperftest.report;

import com.fasterxml.jackson.annotation.JsonFilter;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.ser.PropertyWriter;
import com.fasterxml.jackson.databind.ser.impl.SimpleBeanPropertyFilter;
import com.fasterxml.jackson.databind.ser.impl.SimpleFilterProvider;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jperftest.result.Latency;

/** The JSON of every file that the tools write: indented, with null fields left out. */
public final class Json {
    private static final ObjectMapper MAPPER =
            JsonMapper.builder()
                    .defaultPropertyInclusion(
                            JsonInclude.Value.construct(
                                    JsonInclude.Include.NON_NULL, JsonInclude.Include.NON_NULL))
                    .addMixIn(Latency.class, Filtered.class)
                    .filterProvider(percentiles(/* keepsStored= */ true))
                    .enable(SerializationFeature.INDENT_OUTPUT)
                    // "key": value, as the scripts that grep perftest's JSON expect it.
                    .defaultPrettyPrinter(
                            new DefaultPrettyPrinter(
                                    Separators.createDefaultInstance()
                                            .withObjectFieldValueSpacing(Separators.Spacing.AFTER)))
                    // Later releases add fields.
                    .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                    .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .build();

    @JsonFilter("percentiles")
    private interface Filtered {}

    /** Leaves out a percentile that would only be the maximum under another name. */
    private static final class SupportedPercentiles extends SimpleBeanPropertyFilter {
        private final boolean keepsStored;

        SupportedPercentiles(boolean keepsStored) {
            this.keepsStored = keepsStored;
        }

        @Override
        public void serializeAsField(
                Object latency,
                JsonGenerator json,
                SerializerProvider provider,
                PropertyWriter field)
                throws Exception {
            double percentile =
                    switch (field.getName()) {
                        case "p99" -> 99;
                        case "p999" -> 99.9;
                        default -> 0;
                    };
            var figures = (Latency) latency;
            // One that a file left out has been read as 0.
            boolean stored = (percentile == 99 ? figures.p99() : figures.p999()) != 0;
            if (percentile == 0 || figures.supports(percentile) || (keepsStored && stored)) {
                field.serializeAsField(latency, json, provider);
            }
        }
    }

    private Json() {}

    private static SimpleFilterProvider percentiles(boolean keepsStored) {
        return new SimpleFilterProvider().setDefaultFilter(new SupportedPercentiles(keepsStored));
    }

    public static ObjectMapper mapper() {
        return MAPPER;
    }

    /** Writes every field that a file had when it was read. */
    public static String write(Object value) {
        return write(MAPPER.writer(), value);
    }

    /** Writes a new result, without the percentiles that its samples cannot support. */
    public static String writeMeasured(Object value) {
        return write(MAPPER.writer(percentiles(/* keepsStored= */ false)), value);
    }

    private static String write(ObjectWriter writer, Object value) {
        try {
            return writer.writeValueAsString(value) + "\n";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
