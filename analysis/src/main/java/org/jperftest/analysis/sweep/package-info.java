/** The sweep command: runs a tool over combinations of options and ranks them. */
@NullMarked
package org.jperftest.analysis.sweep;

import org.jspecify.annotations.NullMarked;
