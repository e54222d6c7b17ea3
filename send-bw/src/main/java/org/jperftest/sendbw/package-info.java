/** The send-bw tool. */
@NullMarked
package org.jperftest.sendbw;

import org.jspecify.annotations.NullMarked;
