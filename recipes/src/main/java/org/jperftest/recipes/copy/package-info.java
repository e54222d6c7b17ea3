/** A file of any size over one queue pair. Start at {@link org.jperftest.recipes.copy.FileCopy}. */
@NullMarked
package org.jperftest.recipes.copy;

import org.jspecify.annotations.NullMarked;
