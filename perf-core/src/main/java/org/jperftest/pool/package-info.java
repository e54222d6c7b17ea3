/**
 * Buffer pools, and the stamps that let a receiver check each message. {@link
 * org.jperftest.pool.ReceivePool} is for library users; the rest is internal to the tools.
 */
@NullMarked
package org.jperftest.pool;

import org.jspecify.annotations.NullMarked;
