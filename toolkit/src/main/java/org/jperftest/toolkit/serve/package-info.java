/** {@code jperftest serve}: a standing server for the eight perftest tools. */
@NullMarked
package org.jperftest.toolkit.serve;

import org.jspecify.annotations.NullMarked;
