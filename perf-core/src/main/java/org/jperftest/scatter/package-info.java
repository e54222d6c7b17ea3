/**
 * Scatter/gather lists of any length, fitted to a device's limits. Fill a {@link
 * org.jperftest.scatter.ScatterList} and give it to a {@link org.jperftest.scatter.ScatterPoster}.
 */
@NullMarked
package org.jperftest.scatter;

import org.jspecify.annotations.NullMarked;
