package org.jperftest.cluster.plan;

import java.util.List;
import java.util.Optional;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jspecify.annotations.Nullable;

/**
 * A node as rank 0 knows it.
 *
 * @param host its name in a scheduler's host list; absent if nothing tells where its rank should
 *     run
 * @param ranks those that share out its ports
 * @param inventory absent if it never told us
 * @param switches those that it says are above it, from the top down
 * @param absence why it is not there, as the end of a sentence that begins with its name
 */
public record NodeState(
        String name,
        @Nullable String host,
        List<Integer> ranks,
        @Nullable NodeInventory inventory,
        List<String> switches,
        @Nullable String absence) {

    public @Nullable Port port(int rail) {
        return inventory == null ? null : inventory.adapters().get(rail);
    }

    /** Its port on a rail, unless that cannot be used. */
    public Optional<Port> usablePort(int rail) {
        return Optional.ofNullable(port(rail)).filter(Port::usable);
    }
}
