/** What the tests of one node share and pay for once: devices, memory, warm-ups and threads. */
@NullMarked
package org.jperftest.node.internal;

import org.jspecify.annotations.NullMarked;
