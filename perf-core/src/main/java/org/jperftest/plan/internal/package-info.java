/** The flags of a test, resolved once into small records for the measuring loops. */
@NullMarked
package org.jperftest.plan.internal;

import org.jspecify.annotations.NullMarked;
