package org.jperftest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jperftest.report.Json;
import org.jperftest.result.Adapter;
import org.jperftest.result.BandwidthDetail;
import org.jperftest.result.Depths;
import org.jperftest.result.Host;
import org.jperftest.result.JvmActivity;
import org.jperftest.result.Latency;
import org.jperftest.result.Measurement;
import org.jperftest.result.TestResult;
import org.jperftest.result.Validation;
import org.jperftest.result.WarmupOutcome;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.TestKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keeps the pages on flags and on the result file in step with the code. */
class DocsTest {
    private static final Path DOCS = Path.of("..", "docs");

    @Test
    void thePageGivesEachFlagItsState() throws IOException {
        var expected = new TreeMap<String, String>();
        for (Flag<?> flag : Flags.all()) {
            String state =
                    flag.is(Flag.Trait.OURS)
                            ? "ours"
                            : Stream.of(TestKind.values())
                                            .filter(flag::isIn)
                                            .allMatch(flag::isIdleIn)
                                    ? "no effect"
                                    : "supported";
            flag.names().forEach(name -> expected.put(name, state));
        }
        Stream.of(String.join(" ", StockFlags.BY_PURPOSE.values()).split(" +"))
                .forEach(name -> expected.put(name, "refused"));

        var listed = new TreeMap<String, String>();
        for (String line : Files.readAllLines(DOCS.resolve("perftest-flags.md"))) {
            if (line.startsWith("| `-")) {
                String[] cells = line.split(" *\\| *", -1);
                String state =
                        Set.of("supported", "no effect", "refused").contains(cells[2])
                                ? cells[2]
                                : "ours";
                Pattern.compile("(?<=[` ])-[\\w-]+")
                        .matcher(cells[1])
                        .results()
                        .forEach(
                                name ->
                                        assertThat(listed.put(name.group(), state))
                                                .as(name.group())
                                                .isNull());
            }
        }
        assertThat(listed).containsExactlyInAnyOrderEntriesOf(expected);
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                TestResult.class,
                Measurement.class,
                Validation.class,
                Latency.class,
                BandwidthDetail.class,
                Depths.class,
                JvmActivity.class,
                Host.class,
                Adapter.class,
                WarmupOutcome.class
            })
    void thePageNamesEachFieldOfTheResult(Class<?> type) throws IOException {
        String page = Files.readString(DOCS.resolve("result-file.md"));
        var mapper = Json.mapper();
        assertThat(
                        mapper.getSerializationConfig()
                                .introspect(mapper.constructType(type))
                                .findProperties())
                .extracting(BeanPropertyDefinition::getName)
                .filteredOn(name -> !page.contains("`" + name + "`"))
                .isEmpty();
    }
}
