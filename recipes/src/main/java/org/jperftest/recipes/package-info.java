/** What the recipes share. */
@NullMarked
package org.jperftest.recipes;

import org.jspecify.annotations.NullMarked;
