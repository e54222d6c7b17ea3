package org.jperftest.analysis.runs;

/** What a figure measures, and in which unit. */
public enum Metric {
    BANDWIDTH("bandwidth", "Gb/s"),
    PEAK("peak", "Gb/s"),
    RATE("rate", "Mpps"),
    P50("p50", "us"),
    P99("p99", "us"),
    P999("p99.9", "us"),
    MEAN("mean", "us"),
    JMH_THROUGHPUT("thrpt", "ops/s"),
    JMH_AVERAGE_TIME("avgt", "ns/op"),
    JMH_SAMPLE_TIME("sample", "ns/op"),
    JMH_SINGLE_SHOT("ss", "ns/op"),
    ALLOCATION("allocation", "B/op"),
    /** What the tool's own loop measured inside a JMH benchmark. */
    LOOP_P50("loop.p50", "us"),
    LOOP_P99("loop.p99", "us"),
    /** The slowest sample. It is shown and never judged, since it grows with a run's length. */
    MAX("max", "us");

    private final String label;
    private final String unit;

    Metric(String label, String unit) {
        this.label = label;
        this.unit = unit;
    }

    public String label() {
        return label;
    }

    public String unit() {
        return unit;
    }

    public boolean higherIsBetter() {
        return this == BANDWIDTH || this == PEAK || this == RATE || this == JMH_THROUGHPUT;
    }

    public boolean isJmhScore() {
        return name().startsWith("JMH_");
    }

    /**
     * What is added before taking logarithms: 0.001 against 0.002 B/op is not twice the garbage.
     */
    public double offset() {
        return this == ALLOCATION ? 1 : 0;
    }
}
