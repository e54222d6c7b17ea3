/** The one verdict of compare, report and trend, and its views. Not for other programs. */
@NullMarked
package org.jperftest.analysis.conclusion;

import org.jspecify.annotations.NullMarked;
