package org.jperftest.session;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jperftest.host.DevicePort;
import org.jperftest.result.Failure;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.Resource;

/** Opens each device once, and never closes one under a test that still uses it. */
public final class OpenDevices implements Resource {
    private final Map<String, Entry> current = new HashMap<>();
    private boolean closed;

    private static final class Entry {
        final Device device;

        /** The tests that use it, and one more while it is in the map. */
        int holders = 1;

        Entry(Device device) {
            this.device = device;
        }
    }

    /** The device, which stays open at least until {@code user} closes. */
    public synchronized Device borrow(String name, CloseStack user) {
        if (closed) {
            throw Failure.interrupted();
        }
        Entry entry = current.computeIfAbsent(name, _ -> new Entry(Devices.open(name)));
        entry.holders++;
        user.push(() -> release(entry));
        return entry.device;
    }

    /** A device's ports as they are now. One that no test has opened is opened only for this. */
    public List<DevicePort> portsOf(String name) {
        try (var use = new CloseStack()) {
            return DevicePort.allOf(
                    isOpen(name) ? borrow(name, use) : use.push(Devices.open(name)));
        }
    }

    private synchronized boolean isOpen(String name) {
        return current.containsKey(name);
    }

    /**
     * Has later tests open the device anew, since a context is of no use after an adapter's reset.
     */
    public synchronized void reopen(String name) {
        Entry entry = current.remove(name);
        if (entry != null) {
            release(entry);
        }
    }

    private synchronized void release(Entry entry) {
        if (--entry.holders == 0) {
            entry.device.close();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        List.copyOf(current.keySet()).forEach(this::reopen);
    }
}
