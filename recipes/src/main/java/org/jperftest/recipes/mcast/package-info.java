/**
 * Many multicast groups on one queue pair. Start at {@link
 * org.jperftest.recipes.mcast.MulticastGroups}.
 */
@NullMarked
package org.jperftest.recipes.mcast;

import org.jspecify.annotations.NullMarked;
