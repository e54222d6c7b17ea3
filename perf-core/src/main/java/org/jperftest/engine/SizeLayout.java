package org.jperftest.engine;

import org.jperftest.result.Depths;
import org.jperftest.spec.Plan;
import org.jperftest.spec.QueueOptions;
import org.jperftest.spec.RunOptions;

/**
 * The depths, slots and pace of one end at one message size.
 *
 * @param peerSlots the slots in the peer's exposed pool
 * @param receiveAllowance how many receives each queue pair may post. Facing stock, one that is
 *     left over would take a message of the next size
 * @param pace the messages per second that each thread may post per queue pair, or 0
 */
record SizeLayout(
        int messageBytes, Depths depths, int peerSlots, long receiveAllowance, double pace) {
    static SizeLayout of(Geometry geometry, int messageBytes, int peerSlots) {
        Plan plan = geometry.plan();
        long allowance =
                plan.ownPeer() || plan.isTimed()
                        ? RunLimit.ENDLESS
                        : RunOptions.of(plan).iterations();
        return new SizeLayout(
                messageBytes,
                geometry.depths(messageBytes, peerSlots),
                peerSlots,
                allowance,
                plan.pace(messageBytes) / QueueOptions.of(plan).queuePairs());
    }
}
