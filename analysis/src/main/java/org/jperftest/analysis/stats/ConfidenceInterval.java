package org.jperftest.analysis.stats;

/** A confidence interval. */
public record ConfidenceInterval(double low, double high) {}
