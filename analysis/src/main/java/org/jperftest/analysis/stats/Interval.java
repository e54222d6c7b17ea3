package org.jperftest.analysis.stats;

/** A confidence interval. */
public record Interval(double low, double high) {}
