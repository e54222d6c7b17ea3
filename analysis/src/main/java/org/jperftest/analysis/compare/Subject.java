package org.jperftest.analysis.compare;

import org.jperftest.analysis.runs.Point;

/**
 * What a figure was measured on.
 *
 * @param variant the settings that tell it from others of its test and size
 */
public record Subject(String test, String variant, long bytes) {
    /** Such as {@code write-bw mtu=1024 at 64 bytes}. */
    String name() {
        return (test + " " + variant).strip()
                + (bytes == Point.NO_SIZE ? "" : " at " + bytes + " bytes");
    }
}
