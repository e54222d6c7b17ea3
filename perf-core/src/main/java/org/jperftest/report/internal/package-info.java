/** Text that several commands print. It is not for other programs, and may change. */
@NullMarked
package org.jperftest.report.internal;

import org.jspecify.annotations.NullMarked;
