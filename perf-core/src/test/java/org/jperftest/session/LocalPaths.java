package org.jperftest.session;

import org.jperftest.engine.Warmup;
import org.jperftest.verbs.Device;

/** Connects two ends on one device, for the engine's tests. */
public final class LocalPaths {
    private LocalPaths() {}

    public static Warmup.Connector connector(Device device) {
        return new LocalPath(device, device.port(1), device.gids(1).getFirst(), 1024, null)
                ::connectPrivately;
    }
}
