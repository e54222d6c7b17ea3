package org.jperftest.cluster.control;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.jperftest.api.TestSpec;
import org.jperftest.report.Json;
import org.jperftest.result.Failure;
import org.jperftest.spec.TestKind;

/**
 * Messages as JSON. It is apart from the channel so that the heartbeat already runs while the JSON
 * library loads, which can take seconds on a busy host.
 */
final class MessageCodec {
    private static final ObjectMapper MAPPER = mapper();
    private static final ObjectReader READER = MAPPER.readerFor(Message.class);
    private static final ObjectWriter WRITER =
            MAPPER.writerFor(Message.class).without(SerializationFeature.INDENT_OUTPUT);

    /** A test travels as its kind and the text of its flags. */
    private abstract static class TestSpecJson {
        @JsonCreator
        static TestSpec of(
                @JsonProperty("kind") TestKind kind,
                @JsonProperty("flags") Map<String, String> flags) {
            return TestSpec.of(kind, flags);
        }

        @JsonProperty
        abstract TestKind kind();

        @JsonProperty
        abstract Map<String, String> flags();
    }

    private MessageCodec() {}

    /** Only the kinds of message that {@link Message} declares can be read. */
    private static ObjectMapper mapper() {
        ObjectMapper mapper = Json.mapper().copy().addMixIn(TestSpec.class, TestSpecJson.class);
        mapper.registerSubtypes(Message.class.getPermittedSubclasses());
        return mapper;
    }

    static byte[] encode(Message message) {
        try {
            return WRITER.writeValueAsBytes(message);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Message decode(byte[] bytes) {
        try {
            Message message = READER.readValue(bytes);
            if (message != null) {
                return message;
            }
        } catch (IOException e) {
            // Refused below, like a message that is null.
        }
        throw Failure.garbled("a message that is no part of the cluster protocol");
    }
}
