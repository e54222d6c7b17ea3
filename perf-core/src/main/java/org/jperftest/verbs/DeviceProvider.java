package org.jperftest.verbs;

import java.util.List;

/** An implementation of this API, found by {@link ServiceLoader}. Callers use {@link Devices}. */
public interface DeviceProvider {
    /**
     * The devices that it can open now. Empty on a host without any; an exception if the host has
     * some that cannot be reached, such as an adapter without libibverbs.
     */
    List<String> deviceNames();

    Device open(String name);

    ConnectionManager connectionManager();

    /** Whether this is the provider of {@link Devices#SHARED_MEMORY}. */
    boolean isSharedMemory();
}
