package org.jperftest.cluster.history;

import org.jperftest.cluster.result.Suspect.Way;

/**
 * One figure of one part of the fabric.
 *
 * @param owner the switch or node; empty for the fabric
 * @param device empty unless it is of one rail
 * @param way in a latency test, who posts is sending
 */
public record Series(
        Scope scope, String owner, String device, String test, boolean latency, Way way) {
    /** From the whole down to the part. */
    public enum Scope {
        FABRIC,
        SWITCH,
        NODE,
        PORT,
        UPLINKS
    }

    /**
     * Within a switch, what one port sends another receives, so only a node keeps the direction.
     */
    Series in(Scope wider, String name, String onDevice) {
        return new Series(
                wider, name, onDevice, test, latency, wider == Scope.NODE ? way : Way.BOTH);
    }

    Series fabric() {
        return in(Scope.FABRIC, "", "");
    }

    /** Such as {@code node5 mlx5_0} or {@code the uplinks of leaf2 on mlx5_0}. */
    public String subject() {
        return switch (scope) {
            case FABRIC -> "the whole fabric";
            case SWITCH -> "the switch " + owner + " on " + device;
            case UPLINKS -> "the uplinks of " + owner + " on " + device;
            case NODE -> owner;
            case PORT -> owner + " " + device;
        };
    }

    /** Such as {@code node5 mlx5_0, sending in write-bw}. */
    public String name() {
        String does = !latency ? way.toString() : way == Way.SENDING ? "posting" : "answering";
        return subject() + (way == Way.BOTH ? " in " : ", " + does + " in ") + test;
    }
}
