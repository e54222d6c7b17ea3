/**
 * One test with one peer, from its greeting to its verdict: settings and a link go in, a result
 * comes out. Internal to the tools.
 *
 * <h2>The wire protocol</h2>
 *
 * <p>Both ends first send perftest's 16-byte version, the client first. Ours is {@code 6.28}, a
 * zero byte, {@code JPTF}, the revision in {@code Greeting}, and whether the client wants a new
 * JVM. Stock reads only the number; with stock, the rest is {@code PerftestProtocol}. Raise the
 * revision with any change to ours. The clients of copy, first-run and cluster greet with 16 bytes
 * of their own, listed in {@code Service}.
 *
 * <p>After that, a frame is a topic and a length, each a big-endian int32, and up to 4 MiB. Numbers
 * are big-endian int64.
 *
 * <pre>
 * Topic       Carries
 * 0           The steps below
 * 1 + worker  In a run: an empty "ready" from an end that receives; then, from one that
 *             posts, each queue pair's next sequence number
 * -1          A heartbeat, every 0.4 s and before a report or a failure: the end's counts so
 *             far, and its first bad message
 * -2          This end has been told to stop
 * -3          A failure: the exit code in one byte, the problem's kind, a zero byte, the text
 * -4          Goodbye
 * -5          A request for a heartbeat, at the end of an interval
 *
 * On topic 0         From    Content
 * Hello              Client  JSON: the tool, the flags that concern the server, the salt
 * Introduction       Both    JSON: the host, its adapter and memory, the MTU, the page size
 * Warm-up            Both    JSON: the damage that it found
 * With -R, twice     Both    The port at which a standing server takes the queue pairs; 0 for
 *                            the side channel's
 * Addresses          Both    Each queue pair's LID, reads, number, PSN, rkey, address and GID
 * Payload            Both    The length of --payload_file_path, and its bytes
 * Two switches       Both    Whether the port has counters; whether limits or intervals look
 *                            at the margins
 * Orders             Client  Five numbers: a step, and its size or its RunLimit
 * 0, a size          Both    From the second size on, the receives left over, which the peer
 *                            uses up. Then the ring's slots and the send depth, and one lap
 * 1, a run           Both    An empty barrier (two with port counters), the run, and each
 *                            end's report in JSON
 * 2, the row's end   Both    If either port has counters: their changes, in JSON
 * 3, the test's end  Both    JSON: the slowest interval and the port's totals
 * Closing            Both    JSON: whether it was interrupted, a missed limit, port counters
 * </pre>
 */
@NullMarked
package org.jperftest.session;

import org.jspecify.annotations.NullMarked;
