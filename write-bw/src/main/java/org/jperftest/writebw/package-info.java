/** The write-bw tool. */
@NullMarked
package org.jperftest.writebw;

import org.jspecify.annotations.NullMarked;
