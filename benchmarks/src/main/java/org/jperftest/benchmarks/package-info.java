/** JMH suites that drive the tools' own loops, and the main class of {@code benchmarks.jar}. */
@NullMarked
package org.jperftest.benchmarks;

import org.jspecify.annotations.NullMarked;
