/**
 * Matches and judges the figures of two sides, for compare, report and trend. Not for other
 * programs.
 */
@NullMarked
package org.jperftest.analysis.compare.internal;

import org.jspecify.annotations.NullMarked;
