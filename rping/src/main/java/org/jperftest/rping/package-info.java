/**
 * rping: stock's protocol over rdma_cm, with a pool of buffers, a check of every ping, and timing.
 * {@link org.jperftest.rping.RpingCommand} is the command. {@link org.jperftest.rping.PingClient}
 * and {@link org.jperftest.rping.PingServer} are the same two ends for a program, such as a
 * benchmark.
 */
@NullMarked
package org.jperftest.rping;

import org.jspecify.annotations.NullMarked;
