/**
 * What comes of a test: a {@link org.jperftest.result.Failure}, counts, and the records of a result
 * file, field for field. Fields are only ever added, and a null one is left out of the file.
 * docs/result-file.md describes them.
 */
@NullMarked
package org.jperftest.result;

import org.jspecify.annotations.NullMarked;
