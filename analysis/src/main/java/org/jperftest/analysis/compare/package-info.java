/** The compare command: better, worse, or noise. */
@NullMarked
package org.jperftest.analysis.compare;

import org.jspecify.annotations.NullMarked;
