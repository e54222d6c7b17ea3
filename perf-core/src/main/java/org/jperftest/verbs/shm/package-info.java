/**
 * The device {@code shm0}: verbs over shared memory, between processes of one user on one host.
 *
 * <p>Each memory region and each queue pair is one {@code SharedFile}. A GID names a process, and a
 * key or queue pair number names one of its descriptors, so a peer maps the file through {@code
 * /proc}. The thread that posts a request carries it out.
 */
@NullMarked
package org.jperftest.verbs.shm;

import org.jspecify.annotations.NullMarked;
