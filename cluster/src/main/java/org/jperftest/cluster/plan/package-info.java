/** What is to be tested, and which nodes meet in which round. */
@NullMarked
package org.jperftest.cluster.plan;

import org.jspecify.annotations.NullMarked;
