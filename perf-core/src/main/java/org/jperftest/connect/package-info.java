/**
 * How two ends find each other: the choice of device, port and GID, and perftest's protocol over a
 * side channel. Internal to the tools and recipes, except for {@link
 * org.jperftest.connect.Failure}, which they throw.
 */
@NullMarked
package org.jperftest.connect;

import org.jspecify.annotations.NullMarked;
