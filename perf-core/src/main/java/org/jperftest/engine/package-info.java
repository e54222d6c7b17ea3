/**
 * The measuring loops: queue pairs go in, counts and times come out. Internal to the tools.
 *
 * <p>A loop's step never blocks or allocates. So one thread can poll for many peers, or for both
 * ends of a warm-up, and the JIT compiles each step as a whole method.
 */
@NullMarked
package org.jperftest.engine;

import org.jspecify.annotations.NullMarked;
