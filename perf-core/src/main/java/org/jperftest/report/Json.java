package org.jperftest.report;

import com.fasterxml.jackson.annotation.JsonFilter;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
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
                    .filterProvider(
                            new SimpleFilterProvider().setDefaultFilter(new SupportedPercentiles()))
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
            if (percentile == 0 || ((Latency) latency).supports(percentile)) {
                field.serializeAsField(latency, json, provider);
            }
        }
    }

    private Json() {}

    public static ObjectMapper mapper() {
        return MAPPER;
    }

    public static String write(Object value) {
        try {
            return MAPPER.writeValueAsString(value) + "\n";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
