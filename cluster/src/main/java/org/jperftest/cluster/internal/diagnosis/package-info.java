/** From the figures of pairs to suspects: nodes, links and groups. */
@NullMarked
package org.jperftest.cluster.internal.diagnosis;

import org.jspecify.annotations.NullMarked;
