/** Figures of switches, nodes and ports over time: the passes of a burn-in, or many runs. */
@NullMarked
package org.jperftest.cluster.history;

import org.jspecify.annotations.NullMarked;
