/** How another module adds its results to {@code compare}. Not for other programs. */
@NullMarked
package org.jperftest.analysis.compare.internal;

import org.jspecify.annotations.NullMarked;
