package org.jperftest.analysis.runs;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;
import org.jperftest.result.Latency;
import org.jperftest.result.Measurement;

/** Merges latency histograms, since percentiles cannot be averaged. */
public final class Histograms {
    private Histograms() {}

    /** The samples of all rows that have a histogram. Empty if one cannot be decoded. */
    public static Optional<Histogram> merge(List<Measurement> rows) {
        var merged = new Histogram(3);
        for (Measurement row : rows) {
            Latency latency = row.latencyNanos();
            if (latency == null || latency.histogram() == null) {
                continue;
            }
            try {
                var encoded = ByteBuffer.wrap(Base64.getDecoder().decode(latency.histogram()));
                merged.add(Histogram.decodeFromCompressedByteBuffer(encoded, 0));
            } catch (DataFormatException | RuntimeException e) {
                return Optional.empty();
            }
        }
        return Optional.of(merged);
    }
}
