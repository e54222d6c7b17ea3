package org.jperftest.result;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One run of one tool.
 *
 * @param startedAt an ISO 8601 instant
 * @param partial whether the run was interrupted or broke off, so that figures may be missing
 * @param error why it did not pass, as printed
 * @param role {@code client} or {@code server}: the end that wrote this
 * @param loopback whether both ends ran on one host
 * @param settings the effective settings, by the long name of their flag
 * @param remote absent if the peer was a stock tool
 * @param results one entry per message size
 * @param problem why it did not pass, as data
 * @param validation all that was checked, also in runs that have no row
 * @param limits this end's {@code --min} and {@code --max}; absent without any, or if it broke off
 */
public record TestResult(
        int format,
        String tool,
        boolean passed,
        boolean partial,
        @Nullable String error,
        @Nullable String version,
        @Nullable String startedAt,
        @Nullable String role,
        boolean loopback,
        DeviceUsed device,
        Map<String, Object> settings,
        @Nullable Host local,
        @Nullable Host remote,
        @Nullable WarmupOutcome warmup,
        List<String> notices,
        List<Measurement> results,
        @Nullable Problem problem,
        @Nullable Validation validation,
        @Nullable List<LimitCheck> limits) {

    /** The format that this release writes. It rises only if a field's meaning changes. */
    public static final int FORMAT = 1;

    public TestResult {
        settings = requireNonNullElse(settings, Map.of());
        notices = requireNonNullElse(notices, List.of());
    }

    /**
     * The local device.
     *
     * @param software whether either end ran on a software device
     */
    public record DeviceUsed(String name, boolean software) {}
}
