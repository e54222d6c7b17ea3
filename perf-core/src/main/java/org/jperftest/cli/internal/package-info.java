/** What several commands share. It is not for other programs, and may change. */
@NullMarked
package org.jperftest.cli.internal;

import org.jspecify.annotations.NullMarked;
