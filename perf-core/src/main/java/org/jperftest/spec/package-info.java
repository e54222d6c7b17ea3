/**
 * What a test is to do: the table of flags, their typed values, and the plan that those are
 * resolved into.
 */
@NullMarked
package org.jperftest.spec;

import org.jspecify.annotations.NullMarked;
