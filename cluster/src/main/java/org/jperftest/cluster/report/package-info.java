/** A result for people: the terminal, the page, and two results side by side. */
@NullMarked
package org.jperftest.cluster.report;

import org.jspecify.annotations.NullMarked;
