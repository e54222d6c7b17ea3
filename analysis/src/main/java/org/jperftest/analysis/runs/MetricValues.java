package org.jperftest.analysis.runs;

import java.util.AbstractMap;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A point's values in a third of an EnumMap's memory, since a log may have half a million rows. */
@SuppressWarnings("EnumOrdinal")
final class MetricValues extends AbstractMap<Metric, Double> {
    private static final Metric[] METRICS = Metric.values();

    /** A bit for each metric that has a value. */
    private final int present;

    private final double[] values;

    /** Keeps those that have a logarithm. */
    MetricValues(Map<Metric, Double> all) {
        double[] kept = new double[all.size()];
        int bits = 0;
        for (Metric metric : METRICS) {
            Double value = all.get(metric);
            if (value != null && Double.isFinite(value) && value + metric.offset() > 0) {
                kept[Integer.bitCount(bits)] = value;
                bits |= 1 << metric.ordinal();
            }
        }
        present = bits;
        values = Arrays.copyOf(kept, Integer.bitCount(bits));
    }

    @Override
    public @Nullable Double get(Object key) {
        int bit = key instanceof Metric metric ? present & (1 << metric.ordinal()) : 0;
        return bit == 0 ? null : values[Integer.bitCount(present & (bit - 1))];
    }

    @Override
    public boolean containsKey(Object key) {
        return get(key) != null;
    }

    @Override
    public int size() {
        return values.length;
    }

    /** A copy. AbstractMap would keep its view for as long as the point lives. */
    @Override
    public Set<Metric> keySet() {
        return copy().keySet();
    }

    @Override
    public Set<Entry<Metric, Double>> entrySet() {
        return copy().entrySet();
    }

    private Map<Metric, Double> copy() {
        var copy = new EnumMap<Metric, Double>(Metric.class);
        int index = 0;
        for (int bits = present; bits != 0; bits &= bits - 1) {
            copy.put(METRICS[Integer.numberOfTrailingZeros(bits)], values[index++]);
        }
        return copy;
    }
}
