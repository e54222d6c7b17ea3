/** Tables and numbers as plain text, Markdown and CSV. */
@NullMarked
package org.jperftest.analysis.text;

import org.jspecify.annotations.NullMarked;
