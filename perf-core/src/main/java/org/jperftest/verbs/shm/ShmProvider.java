package org.jperftest.verbs.shm;

import java.util.List;
import org.jperftest.verbs.ConnectionManager;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.DeviceProvider;
import org.jperftest.verbs.Devices;

/** Provides {@link Devices#SHARED_MEMORY}. */
public final class ShmProvider implements DeviceProvider {
    @Override
    public List<String> deviceNames() {
        return List.of(Devices.SHARED_MEMORY);
    }

    @Override
    public Device open(String name) {
        if (!name.equals(Devices.SHARED_MEMORY)) {
            throw new IllegalArgumentException("Not the shared-memory device: " + name);
        }
        return new ShmDevice();
    }

    @Override
    public ConnectionManager connectionManager() {
        return new ShmConnectionManager();
    }

    @Override
    public boolean isSharedMemory() {
        return true;
    }
}
