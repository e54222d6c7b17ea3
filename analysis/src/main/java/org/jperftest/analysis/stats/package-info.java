/** Intervals and tests, all on logarithms, since speeds differ by ratios. */
@NullMarked
package org.jperftest.analysis.stats;

import org.jspecify.annotations.NullMarked;
