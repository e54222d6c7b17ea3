/** This host's adapters: the choice of port and GID, sysfs, and the port counters. */
@NullMarked
package org.jperftest.host;

import org.jspecify.annotations.NullMarked;
