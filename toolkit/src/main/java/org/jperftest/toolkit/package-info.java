/** The {@code jperftest} program: every command as a subcommand. */
@NullMarked
package org.jperftest.toolkit;

import org.jspecify.annotations.NullMarked;
