/** The read-lat tool. */
@NullMarked
package org.jperftest.readlat;

import org.jspecify.annotations.NullMarked;
