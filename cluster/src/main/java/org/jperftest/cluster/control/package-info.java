/** The control protocol between rank 0 and every rank, and both of its ends. */
@NullMarked
package org.jperftest.cluster.control;

import org.jspecify.annotations.NullMarked;
