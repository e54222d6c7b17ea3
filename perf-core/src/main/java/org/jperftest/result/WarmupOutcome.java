package org.jperftest.result;

import org.jspecify.annotations.Nullable;

/**
 * How the warm-up on a private pair of queue pairs went.
 *
 * @param settled whether the JIT had finished when it ended
 * @param problem why it could not run
 */
public record WarmupOutcome(double seconds, boolean settled, @Nullable String problem) {}
