/**
 * Side channels: links over TCP and rdma_cm, their framing, and the wait for a real peer. Internal
 * to the tools and recipes.
 */
@NullMarked
package org.jperftest.channel;

import org.jspecify.annotations.NullMarked;
