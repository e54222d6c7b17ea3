/** The parts of a node that the tools need besides the API. */
@NullMarked
package org.jperftest.api.internal;

import org.jspecify.annotations.NullMarked;
