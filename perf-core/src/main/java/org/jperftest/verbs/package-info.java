/**
 * A small verbs API in the verbs vocabulary. Start at {@link org.jperftest.verbs.Devices}.
 *
 * <p>One thread at a time uses a queue pair, a completion queue or a list of requests. Posting and
 * polling allocate nothing. Failures are {@link org.jperftest.verbs.VerbsException}s that name a
 * cause and a remedy; using a closed object is an {@link IllegalStateException}.
 */
@NullMarked
package org.jperftest.verbs;

import org.jspecify.annotations.NullMarked;
