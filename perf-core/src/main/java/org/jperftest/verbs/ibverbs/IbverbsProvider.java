package org.jperftest.verbs.ibverbs;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_FREE_DEVICE_LIST;
import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_GET_DEVICE_LIST;
import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_OPEN_DEVICE;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jperftest.bindings.ibv_device;
import org.jperftest.verbs.ConnectionManager;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.DeviceProvider;
import org.jperftest.verbs.KernelFiles;
import org.jperftest.verbs.Remedies;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.VerbsException;

/** The devices of libibverbs. Callers use {@link org.jperftest.verbs.Devices}. */
public final class IbverbsProvider implements DeviceProvider {

    @Override
    public List<String> deviceNames() {
        try {
            NativeLibrary.IBVERBS.load();
        } catch (VerbsException unusable) {
            if (kernelDevices().isEmpty()) {
                return List.of();
            }
            throw unusable;
        }
        try (var list = new DeviceList()) {
            return requireReachable(List.copyOf(list.devices.keySet()), kernelDevices());
        }
    }

    /** An adapter that cannot be reached must not pass for a host without one. */
    static List<String> requireReachable(List<String> listed, List<String> inKernel) {
        if (listed.isEmpty() && !inKernel.isEmpty()) {
            throw new VerbsException(
                    "The kernel has "
                            + String.join(", ", inKernel)
                            + ", but libibverbs finds no device.",
                    Remedies.HERE.noDevice(
                            "install the adapter's provider library (Debian: ibverbs-providers),"
                                + " and load the ib_uverbs module, which makes /dev/infiniband."));
        }
        return listed;
    }

    private static List<String> kernelDevices() {
        return KernelFiles.list(Path.of("/sys/class/infiniband"), ".*").stream()
                .map(device -> String.valueOf(device.getFileName()))
                .sorted()
                .toList();
    }

    @Override
    public Device open(String name) {
        try (var list = new DeviceList()) {
            Long device = list.devices.get(name);
            if (device == null) {
                throw new VerbsException(
                        "There is no RDMA device named " + name + ".",
                        "list the devices with `jperftest devices`.");
            }
            return IbvDevice.owning(IBV_OPEN_DEVICE.create("open " + name, device));
        }
    }

    @Override
    public ConnectionManager connectionManager() {
        NativeLibrary.IBVERBS.load();
        NativeLibrary.RDMACM.load();
        return new RdmaCm();
    }

    @Override
    public boolean isSharedMemory() {
        return false;
    }

    /** Its device pointers die with it, unless they have been opened. */
    private static final class DeviceList implements Resource {
        final Map<String, Long> devices = new LinkedHashMap<>();
        private final long list;

        DeviceList() {
            try (var arena = Arena.ofConfined()) {
                MemorySegment count = arena.allocate(JAVA_INT);
                // NULL means that the kernel has no RDMA support.
                list = IBV_GET_DEVICE_LIST.call(count.address());
                for (int i = 0; list != 0 && i < count.get(JAVA_INT, 0); i++) {
                    long device = NativeMemory.getLong(list + i * ADDRESS.byteSize());
                    devices.put(NativeMemory.string(device + ibv_device.name$offset()), device);
                }
            }
        }

        @Override
        public void close() {
            if (list != 0) {
                IBV_FREE_DEVICE_LIST.call(list);
            }
        }
    }
}
