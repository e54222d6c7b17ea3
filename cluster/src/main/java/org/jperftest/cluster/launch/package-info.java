/** How a process learns its rank and finds rank 0. */
@NullMarked
package org.jperftest.cluster.launch;

import org.jspecify.annotations.NullMarked;
