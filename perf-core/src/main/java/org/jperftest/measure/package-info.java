/**
 * The measuring loops: queue pairs go in, counts and times come out. Internal to the tools.
 *
 * <p>A loop is a state machine whose {@code step} never blocks, allocates or makes a system call.
 * So one thread can drive both ends of a warm-up, and the JIT compiles each step as a whole method
 * without having to replace a running loop.
 */
@NullMarked
package org.jperftest.measure;

import org.jspecify.annotations.NullMarked;
