/** The options, exit codes and error printing that the commands share. Internal to the tools. */
@NullMarked
package org.jperftest.cli;

import org.jspecify.annotations.NullMarked;
