package org.jperftest.cluster.plan;

import org.jperftest.cluster.result.NodeInventory;
import org.jspecify.annotations.Nullable;

/**
 * A rank as rank 0 knows it.
 *
 * @param inventory absent if it never told us
 * @param absence why it is not there, as the end of a sentence that begins with its name
 */
public record NodeState(String name, @Nullable NodeInventory inventory, @Nullable String absence) {
    public NodeInventory.@Nullable Port port(int rail) {
        return inventory == null ? null : inventory.adapters().get(rail);
    }
}
