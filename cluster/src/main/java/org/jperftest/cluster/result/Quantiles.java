package org.jperftest.cluster.result;

import java.util.stream.DoubleStream;
import org.apache.commons.math3.stat.descriptive.rank.Percentile;

/** Order statistics of the values that are numbers. */
public final class Quantiles {
    private Quantiles() {}

    public static double median(DoubleStream values) {
        return of(values, 0.5);
    }

    /** NaN if there is no value. */
    public static double of(DoubleStream values, double fraction) {
        return new Percentile()
                .evaluate(values.filter(value -> !Double.isNaN(value)).toArray(), 100 * fraction);
    }
}
