package org.jperftest.analysis.runs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.analysis.Samples.saved;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import org.jperftest.report.Json;
import org.jperftest.result.TestResult;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files from real runs of the first release. Never edit them: users keep theirs for years. */
class FormatOneTest {
    @ParameterizedTest
    @ValueSource(strings = {"write-bw", "read-lat"})
    void everyFieldIsStillRead(String tool) throws IOException {
        JsonNode file = Json.mapper().readTree(saved("format-1/" + tool + ".json").toFile());
        TestResult read = Json.mapper().treeToValue(file, TestResult.class);
        assertHolds(Json.mapper().readTree(Json.write(read)), file, tool);
    }

    @ParameterizedTest
    @CsvSource({"write-bw, 65536, BANDWIDTH, 9.908743402298212", "read-lat, 2, P99, 12.559"})
    void itsFiguresKeepTheirMeaning(String tool, long bytes, Metric metric, double value) {
        Run run = ResultFile.read(saved("format-1/" + tool + ".json")).getFirst();
        assertThat(run.test()).isEqualTo(tool);
        assertThat(run.setup().fabric()).isEqualTo(RunSetup.DeviceKind.SOFTWARE);
        assertThat(run.points().getFirst().bytes()).isEqualTo(bytes);
        assertThat(run.points().getFirst().values()).containsEntry(metric, value);
    }

    /** A later release may have more fields. */
    private static void assertHolds(JsonNode now, JsonNode then, String path) {
        if (then.isValueNode()) {
            assertThat((Object) now).as(path).isEqualTo(then);
        }
        then.forEachEntry((name, value) -> assertHolds(now.path(name), value, path + "/" + name));
        for (int i = 0; then.isArray() && i < then.size(); i++) {
            assertHolds(now.path(i), then.get(i), path + "/" + i);
        }
    }
}
