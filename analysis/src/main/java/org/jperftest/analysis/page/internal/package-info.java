/** What the pages of report and trend share. Not for other programs. */
@NullMarked
package org.jperftest.analysis.page.internal;

import org.jspecify.annotations.NullMarked;
