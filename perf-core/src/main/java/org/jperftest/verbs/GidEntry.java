package org.jperftest.verbs;

import org.jspecify.annotations.Nullable;

/**
 * One filled entry of a port's GID table.
 *
 * @param networkInterface the interface that the entry belongs to, on RoCE
 */
public record GidEntry(int index, Gid gid, Type type, @Nullable String networkInterface) {
    /** The kind of packet that the entry sends. */
    public enum Type {
        INFINIBAND,
        ROCE_V1,
        ROCE_V2
    }
}
