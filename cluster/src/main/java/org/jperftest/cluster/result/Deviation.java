package org.jperftest.cluster.result;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Nodes whose inventory differs from that of most in the same way.
 *
 * @param rail absent for a property of the host
 * @param usualNodes how many nodes have the usual value
 */
public record Deviation(
        String property,
        @Nullable Integer rail,
        List<String> nodes,
        String value,
        String usual,
        int usualNodes) {}
