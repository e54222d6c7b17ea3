/** From the figures of pairs to suspects: nodes, links and groups. */
@NullMarked
package org.jperftest.cluster.diagnosis;

import org.jspecify.annotations.NullMarked;
