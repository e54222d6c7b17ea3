/** Rank 0's run: the rounds, the probes, the retests and the result. */
@NullMarked
package org.jperftest.cluster.run;

import org.jspecify.annotations.NullMarked;
