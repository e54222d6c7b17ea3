package org.jperftest.verbs.ibverbs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jperftest.bindings.ibv_device_attr_ex;
import org.jperftest.bindings.ibv_odp_caps;
import org.jperftest.bindings.ibverbs_h;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.Transport;

/** Which requests a device can serve from memory that is not pinned: its {@code ibv_odp_caps}. */
record OnDemandPaging(boolean exists, int onRc, int onUc, int onUd) {
    static OnDemandPaging of(long context) {
        try (var arena = Arena.ofConfined()) {
            MemorySegment attr = ibv_device_attr_ex.allocate(arena);
            ExtendedVerb query = ExtendedVerb.QUERY_DEVICE_EX;
            if (!query.existsOn(context)
                    || (int) query.call(context, context, 0, attr.address(), attr.byteSize())
                            != 0) {
                return new OnDemandPaging(false, 0, 0, 0);
            }
            MemorySegment caps = ibv_device_attr_ex.odp_caps(attr);
            MemorySegment each = ibv_odp_caps.per_transport_caps(caps);
            return new OnDemandPaging(
                    (ibv_odp_caps.general_caps(caps) & ibverbs_h.IBV_ODP_SUPPORT()) != 0,
                    ibv_odp_caps.per_transport_caps.rc_odp_caps(each),
                    ibv_odp_caps.per_transport_caps.uc_odp_caps(each),
                    ibv_odp_caps.per_transport_caps.ud_odp_caps(each));
        }
    }

    boolean serves(Transport transport, Opcode opcode, boolean target) {
        int offered =
                switch (transport) {
                    case RC -> onRc;
                    case UC -> onUc;
                    case UD -> onUd;
                };
        int anyOf =
                switch (opcode) {
                    case SEND, SEND_WITH_IMMEDIATE ->
                            target
                                    ? ibverbs_h.IBV_ODP_SUPPORT_RECV()
                                            | ibverbs_h.IBV_ODP_SUPPORT_SRQ_RECV()
                                    : ibverbs_h.IBV_ODP_SUPPORT_SEND();
                    case WRITE, WRITE_WITH_IMMEDIATE -> ibverbs_h.IBV_ODP_SUPPORT_WRITE();
                    case READ -> ibverbs_h.IBV_ODP_SUPPORT_READ();
                    case FETCH_AND_ADD, COMPARE_AND_SWAP -> ibverbs_h.IBV_ODP_SUPPORT_ATOMIC();
                };
        return exists && (offered & anyOf) != 0;
    }
}
