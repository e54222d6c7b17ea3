/** What the commands share of finding and opening files. Not for other programs. */
@NullMarked
package org.jperftest.analysis.runs.internal;

import org.jspecify.annotations.NullMarked;
