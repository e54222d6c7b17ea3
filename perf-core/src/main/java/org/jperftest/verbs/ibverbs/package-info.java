/**
 * The verbs API on libibverbs and librdmacm. Only this package touches the generated bindings,
 * which supply every layout, offset and constant. Native pointers travel as {@code long}s.
 */
@NullMarked
package org.jperftest.verbs.ibverbs;

import org.jspecify.annotations.NullMarked;
