/** The {@code cluster} command. Nothing below this package is meant for other programs. */
@NullMarked
package org.jperftest.cluster;

import org.jspecify.annotations.NullMarked;
