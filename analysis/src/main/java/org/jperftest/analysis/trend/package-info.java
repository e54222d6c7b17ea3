/** The trend command: since when is it slower, and what changed then? */
@NullMarked
package org.jperftest.analysis.trend;

import org.jspecify.annotations.NullMarked;
