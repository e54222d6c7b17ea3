/** The switches: where they are learnt from, and what their cabling alone shows. */
@NullMarked
package org.jperftest.cluster.topology;

import org.jspecify.annotations.NullMarked;
