/** Results as JSON, as perftest's tables and as histogram logs. */
@NullMarked
package org.jperftest.report;

import org.jspecify.annotations.NullMarked;
