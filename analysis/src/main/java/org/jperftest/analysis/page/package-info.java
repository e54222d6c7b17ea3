/** The report command: results as one offline HTML page. */
@NullMarked
package org.jperftest.analysis.page;

import org.jspecify.annotations.NullMarked;
