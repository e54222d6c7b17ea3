/** Reads result files of every kind into one shape. Internal to the tools. */
@NullMarked
package org.jperftest.analysis.runs;

import org.jspecify.annotations.NullMarked;
