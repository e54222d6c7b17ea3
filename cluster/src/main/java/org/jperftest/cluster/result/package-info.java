/** The records of cluster.json, field for field. Fields are only ever added. */
@NullMarked
package org.jperftest.cluster.result;

import org.jspecify.annotations.NullMarked;
