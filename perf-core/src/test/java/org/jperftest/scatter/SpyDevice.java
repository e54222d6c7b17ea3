package org.jperftest.scatter;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.Capability;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.PortInfo;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.SendRequests;
import org.jperftest.verbs.VerbsException;

/** Shows a poster a device with lower limits, holds it to them, and tracks its regions. */
final class SpyDevice {
    /** How the device answers a request to register memory. */
    enum Registration {
        UNSUPPORTED,
        WORKS,
        EVERY_OTHER_REFUSED
    }

    record Limits(int pieces, int readPieces, int messageBytes, Registration registration) {}

    final Set<MemoryRegion> open = new HashSet<>();
    private final Device real;
    private final Limits limits;
    private int registrations;

    SpyDevice(Device real, Limits limits) {
        this.real = real;
        this.limits = limits;
    }

    @SuppressWarnings("unchecked")
    Device device() {
        return proxy(
                Device.class,
                (method, args) ->
                        switch (method.getName()) {
                            case "info" -> info();
                            case "port" -> port(real.port((int) args[0]));
                            case "supports" -> limits.registration() != Registration.UNSUPPORTED;
                            case "allocate" ->
                                    new Tracked((MemoryRegion) method.invoke(real, args), () -> {});
                            case "register" ->
                                    register((MemorySegment) args[0], (Set<Access>) args[1]);
                            default -> method.invoke(real, args);
                        });
    }

    QueuePair watch(QueuePair queuePair) {
        return proxy(
                QueuePair.class,
                (method, args) -> {
                    Object result = method.invoke(queuePair, args);
                    return result instanceof SendRequests requests ? watch(requests) : result;
                });
    }

    private SendRequests watch(SendRequests requests) {
        Map<Object, Integer> counts = new HashMap<>();
        Map<Object, Long> bytes = new HashMap<>();
        return proxy(
                SendRequests.class,
                (method, args) -> {
                    switch (method.getName()) {
                        case "piece" -> {
                            long before = (int) args[1] == 0 ? 0 : bytes.get(args[0]);
                            bytes.put(args[0], before + (int) args[4]);
                            assertThat(bytes.get(args[0]))
                                    .isBetween(before + 1, (long) limits.messageBytes());
                            args[2] = args[2] instanceof Tracked tracked ? tracked.region : args[2];
                        }
                        case "pieceCount" -> counts.put(args[0], (int) args[1]);
                        case "opcode" ->
                                assertThat(counts.get(args[0]))
                                        .isLessThanOrEqualTo(
                                                args[1] == Opcode.READ
                                                        ? limits.readPieces()
                                                        : limits.pieces());
                        default -> {}
                    }
                    return method.invoke(requests, args);
                });
    }

    private MemoryRegion register(MemorySegment memory, Set<Access> access) {
        assertThat((memory.address() | memory.byteSize()) % 4096).as("whole pages").isZero();
        if (limits.registration() == Registration.EVERY_OTHER_REFUSED && registrations++ % 2 == 0) {
            throw new VerbsException("Refused.", "none.");
        }
        if (real.supports(Capability.REGISTER_MEMORY)) {
            return new Tracked(real.register(memory, access), () -> {});
        }
        MemoryRegion standIn = real.allocate(memory.byteSize(), access);
        standIn.segment().copyFrom(memory);
        return new Tracked(standIn, () -> memory.copyFrom(standIn.segment()));
    }

    private DeviceInfo info() {
        return new DeviceInfo(
                "spy",
                true,
                false,
                "",
                0,
                0,
                0,
                1,
                1,
                1,
                1,
                limits.pieces(),
                limits.readPieces(),
                1,
                1,
                1,
                false,
                0,
                0);
    }

    private PortInfo port(PortInfo port) {
        return new PortInfo(
                port.number(),
                port.state(),
                port.linkLayer(),
                port.lid(),
                port.activeMtu(),
                port.maxMtu(),
                limits.messageBytes(),
                0,
                1,
                port.needsGid());
    }

    private final class Tracked implements MemoryRegion {
        private final MemoryRegion region;
        private final Runnable beforeClose;

        Tracked(MemoryRegion region, Runnable beforeClose) {
            this.region = region;
            this.beforeClose = beforeClose;
            open.add(this);
        }

        @Override
        public MemorySegment segment() {
            return region.segment();
        }

        @Override
        public long remoteAddress() {
            return region.remoteAddress();
        }

        @Override
        public int remoteKey() {
            return region.remoteKey();
        }

        @Override
        public void close() {
            if (open.remove(this)) {
                beforeClose.run();
                region.close();
            }
        }
    }

    private interface Call {
        Object answer(Method method, Object[] args) throws ReflectiveOperationException;
    }

    private static <T> T proxy(Class<T> type, Call call) {
        return type.cast(
                Proxy.newProxyInstance(
                        type.getClassLoader(),
                        new Class<?>[] {type},
                        (_, method, args) -> {
                            try {
                                return call.answer(method, args);
                            } catch (InvocationTargetException e) {
                                throw e.getCause();
                            }
                        }));
    }
}
