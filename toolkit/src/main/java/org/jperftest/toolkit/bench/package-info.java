/** {@code jperftest bench}: runs the JMH suite and keeps its result with a note. */
@NullMarked
package org.jperftest.toolkit.bench;

import org.jspecify.annotations.NullMarked;
