package org.jperftest.verbs;

import java.util.List;
import java.util.ServiceLoader;

/** Finds and opens devices. */
public final class Devices {
    /** The pure-Java device, which connects processes of one user on one host. */
    public static final String SHARED_MEMORY = "shm0";

    /** Loaded once, at the first use, since each look-up searches the class path. */
    private static final class Providers {
        static final List<DeviceProvider> ALL =
                ServiceLoader.load(DeviceProvider.class, Devices.class.getClassLoader()).stream()
                        .map(ServiceLoader.Provider::get)
                        .toList();
    }

    private Devices() {}

    /** The host's RDMA devices, without {@link #SHARED_MEMORY}. */
    public static List<String> rdmaDevices() {
        return provider(false).deviceNames();
    }

    public static Device open(String name) {
        requireExists(name);
        return provider(name.equals(SHARED_MEMORY)).open(name);
    }

    /** Throws, listing the devices that there are, unless one has this name. */
    public static void requireExists(String name) {
        if (name.equals(SHARED_MEMORY)) {
            return;
        }
        List<String> names = rdmaDevices();
        if (!names.contains(name)) {
            throw new VerbsException(
                    "There is no RDMA device named " + name + ".",
                    names.isEmpty()
                            ? "this host has none: "
                                    + Remedies.HERE.noDevice(
                                            "load the adapter's driver, or use the software device"
                                                    + " shm0.")
                            : "use one of "
                                    + String.join(", ", names)
                                    + ", or the software device shm0.");
        }
    }

    /** librdmacm, which reaches every RDMA device that has an IP address. */
    public static ConnectionManager rdmaCm() {
        return provider(false).connectionManager();
    }

    /** The same service for {@link #SHARED_MEMORY}, on this host's own addresses. */
    public static ConnectionManager sharedMemoryCm() {
        return provider(true).connectionManager();
    }

    private static DeviceProvider provider(boolean sharedMemory) {
        for (var provider : Providers.ALL) {
            if (provider.isSharedMemory() == sharedMemory) {
                return provider;
            }
        }
        throw new VerbsException(
                "This build lacks a device provider.",
                "keep perf-core's META-INF/services when repackaging it.");
    }
}
