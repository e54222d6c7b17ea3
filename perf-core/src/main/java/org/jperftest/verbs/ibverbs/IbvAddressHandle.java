package org.jperftest.verbs.ibverbs;

import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_CREATE_AH;
import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_CREATE_AH_FROM_WC;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jperftest.bindings.ibv_ah_attr;
import org.jperftest.bindings.ibv_global_route;
import org.jperftest.bindings.libc_h;
import org.jperftest.verbs.AddressHandle;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.Route;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;

/** An {@code ibv_ah}, and the {@code ibv_ah_attr} that connected queue pairs use too. */
final class IbvAddressHandle extends DeviceResource implements AddressHandle {

    private IbvAddressHandle(IbvDevice device, long pointer) {
        super(device, Kind.ADDRESS_HANDLE, pointer);
    }

    static IbvAddressHandle create(IbvDevice device, Route route) {
        try (var arena = Arena.ofConfined()) {
            MemorySegment attr = ibv_ah_attr.allocate(arena);
            describe(device, route, attr);
            long pointer = IBV_CREATE_AH.call(device.protectionDomain, attr.address());
            if (pointer == 0) {
                throw Diagnoses.route(device, IBV_CREATE_AH, route, Errno.last());
            }
            return new IbvAddressHandle(device, pointer);
        }
    }

    /** From the {@code ibv_ah_attr} of an rdma_cm event. */
    static IbvAddressHandle create(IbvDevice device, MemorySegment resolved) {
        try (var arena = Arena.ofConfined()) {
            MemorySegment attr = ibv_ah_attr.allocate(arena).copyFrom(resolved);
            String action = "create an address handle on " + device.name();
            long pointer = IBV_CREATE_AH.create(action, device.protectionDomain, attr.address());
            return new IbvAddressHandle(device, pointer);
        }
    }

    static IbvAddressHandle replyTo(
            IbvDevice device, long completion, MemorySegment grh, int port) {
        device.queries.requirePort(port);
        try (var arena = Arena.ofConfined()) {
            MemorySegment header =
                    arena.allocate(Transport.GRH_BYTES, Long.BYTES)
                            .copyFrom(grh.asSlice(0, Transport.GRH_BYTES));
            long pointer =
                    IBV_CREATE_AH_FROM_WC.call(
                            device.protectionDomain, completion, header.address(), port);
            if (pointer == 0) {
                throw new VerbsException(
                        IBV_CREATE_AH_FROM_WC.describe("address a datagram's sender", Errno.last()),
                        "pass the start of the datagram's buffer; a multicast has no reply"
                                + " address.");
            }
            return new IbvAddressHandle(device, pointer);
        }
    }

    /** Fills a zeroed {@code ibv_ah_attr}. */
    static void describe(IbvDevice device, Route route, MemorySegment attr) {
        device.queries.requirePort(route.port());
        device.requireWithin("as the service level", route.serviceLevel(), 15, "-S");
        ibv_ah_attr.port_num(attr, (byte) route.port());
        ibv_ah_attr.dlid(attr, (short) route.lid());
        ibv_ah_attr.sl(attr, (byte) route.serviceLevel());
        ibv_ah_attr.static_rate(attr, (byte) route.staticRate());
        Gid gid = route.gid();
        // EFA would take a route without one, and lose every datagram.
        if (gid == null && device.info().efa()) {
            throw Diagnoses.route(device, IBV_CREATE_AH, route, libc_h.EINVAL());
        }
        if (gid != null) {
            device.requireWithin("as the GID index", route.gidIndex(), 255, "-x");
            device.requireWithin("as the traffic class", route.trafficClass(), 255, "--tclass");
            device.requireWithin(
                    "as the flow label", route.flowLabel(), Route.MAX_FLOW_LABEL, "--flow_label");
            ibv_ah_attr.is_global(attr, (byte) 1);
            MemorySegment grh = ibv_ah_attr.grh(attr);
            ibv_global_route.dgid(grh, MemorySegment.ofArray(gid.bytes()));
            ibv_global_route.sgid_index(grh, (byte) route.gidIndex());
            ibv_global_route.traffic_class(grh, (byte) route.trafficClass());
            ibv_global_route.flow_label(grh, route.flowLabel());
            ibv_global_route.hop_limit(grh, (byte) route.hopLimit());
        }
    }
}
