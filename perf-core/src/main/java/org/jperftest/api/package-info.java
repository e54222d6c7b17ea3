/**
 * Measuring from Java: a {@link org.jperftest.api.TestSpec} goes to a {@link
 * org.jperftest.api.Node}, and an {@link org.jperftest.api.Outcome} comes back. Nothing here
 * prints, exits or changes the locale.
 */
@NullMarked
package org.jperftest.api;

import org.jspecify.annotations.NullMarked;
