/**
 * One test with one peer, from its greeting to its verdict: settings and a link go in, a result
 * comes out. Internal to the tools.
 */
@NullMarked
package org.jperftest.session;

import org.jspecify.annotations.NullMarked;
