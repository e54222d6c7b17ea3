package org.jperftest.analysis;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleFunction;
import org.HdrHistogram.Histogram;
import org.jperftest.report.Json;
import org.jperftest.result.BandwidthDetail;
import org.jperftest.result.Latency;
import org.jperftest.result.Measurement;
import org.jperftest.result.TestResult;
import org.jperftest.result.Validation;

/** Result files for tests: saved ones, and ones with chosen figures. */
public final class Samples {
    private static final Validation CLEAN =
            new Validation("sequence", 1000L, 0L, 0L, 0L, 0L, null, null, null, null);

    private Samples() {}

    /** A file that a real program wrote. */
    public static Path saved(String name) {
        return Path.of("src/test/resources/saved", name);
    }

    public static Measurement bandwidth(long bytes, double gigabits) {
        var detail =
                new BandwidthDetail(
                        gigabits * 1.01, gigabits, 0.5, List.of(gigabits, gigabits), 0, 0);
        return new Measurement(
                bytes,
                1000,
                1,
                gigabits,
                gigabits * 1e9 / 8 / (double) bytes,
                CLEAN,
                latency(9000, 9900),
                detail,
                null,
                null,
                null,
                null,
                null,
                null,
                null);
    }

    public static Measurement latencyOf(long p50, long p99) {
        return new Measurement(
                2,
                1000,
                1,
                0.01,
                500_000,
                CLEAN,
                latency(p50, p99),
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null);
    }

    /** A run on simnic0 that passed. */
    public static String result(String tool, Map<String, Object> settings, Measurement... sizes) {
        return Json.write(
                new TestResult(
                        1,
                        tool,
                        true,
                        false,
                        null,
                        "0.1.0",
                        null,
                        "client",
                        true,
                        new TestResult.DeviceUsed("simnic0", true),
                        settings,
                        null,
                        null,
                        null,
                        List.of(),
                        List.of(sizes),
                        null,
                        null,
                        null));
    }

    public static String sendBw(double gigabits) {
        return result("send-bw", Map.of("mtu", 4096), bandwidth(65536, gigabits));
    }

    /** The same result from a named host. */
    public static String onHost(String host, String result) {
        return result.replaceFirst("\\{", "{\"local\": {\"hostname\": \"" + host + "\"},");
    }

    public static String damaged() {
        return sendBw(25)
                .replace("\"passed\": true", "\"passed\": false")
                .replace("\"corrupt\": 0", "\"corrupt\": 3");
    }

    /** Fills a folder with runs, each made from a factor that is 1 give or take {@code noise}. */
    public static Path repeats(Path folder, int runs, double noise, DoubleFunction<String> run) {
        var random = new Random(folder.getFileName().toString().hashCode());
        for (int i = 0; i < runs; i++) {
            write(
                    folder.resolve("run-" + i + ".json"),
                    run.apply(1 + noise * random.nextGaussian()));
        }
        return folder;
    }

    public static Path write(Path file, String text) {
        try {
            Files.createDirectories(file.getParent());
            return Files.writeString(file, text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** What a page's script draws. */
    public static JsonNode pageData(Path page) throws IOException {
        return Json.mapper()
                .readTree(Files.readString(page).split("application/json\">|</script>", 3)[1]);
    }

    private static Latency latency(long p50, long p99) {
        var histogram = new Histogram(3);
        histogram.recordValueWithCount(p50, 950);
        histogram.recordValueWithCount(p99, 50);
        var buffer = ByteBuffer.allocate(histogram.getNeededByteBufferCapacity());
        int length = histogram.encodeIntoCompressedByteBuffer(buffer);
        String encoded = Base64.getEncoder().encodeToString(Arrays.copyOf(buffer.array(), length));
        return new Latency(p50, p50, p99, p99, p99, histogram.getMean(), 1, 1000, encoded);
    }
}
