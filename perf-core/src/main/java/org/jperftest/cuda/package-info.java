/**
 * Pools on an NVIDIA GPU, through the driver's libcuda.so.1 alone. It is loaded at its first use.
 */
@NullMarked
package org.jperftest.cuda;

import org.jspecify.annotations.NullMarked;
