/** {@code jperftest first-run}: each tool briefly between two hosts, beside stock perftest. */
@NullMarked
package org.jperftest.toolkit.firstrun;

import org.jspecify.annotations.NullMarked;
