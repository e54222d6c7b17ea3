/**
 * What a run is to do: the flags, their values, and what follows from them. Internal to the tools.
 */
@NullMarked
package org.jperftest.plan;

import org.jspecify.annotations.NullMarked;
