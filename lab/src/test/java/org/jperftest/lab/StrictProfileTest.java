package org.jperftest.lab;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jperftest.verbs.Transport.RC;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import org.jperftest.bindings.ibv_qp_attr;
import org.jperftest.bindings.ibv_qp_init_attr;
import org.jperftest.bindings.ibverbs_h;
import org.jperftest.lab.harness.Lab;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.AsyncEvent;
import org.jperftest.verbs.Capability;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.CompletionStatus;
import org.jperftest.verbs.End;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.Peering;
import org.jperftest.verbs.Polled;
import org.jperftest.verbs.Route;
import org.jperftest.verbs.Transport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/**
 * A profile refuses what an adapter refuses. The contract suite covers Q_Keys and protection
 * domains.
 */
@Tag("profile")
@EnabledIfEnvironmentVariable(named = "SIMNIC_PROFILE", matches = "connectx-roce")
class StrictProfileTest {
    private final End near = new End(Lab.device(), RC);
    private final End far = new End(Lab.device(), RC);

    @AfterEach
    void close() {
        near.close();
        far.close();
    }

    private static Peering changed(Peering usual, int localPsn, int mtu) {
        return new Peering(
                usual.route(),
                usual.remoteQueuePair(),
                localPsn,
                usual.remotePsn(),
                mtu,
                4,
                4,
                12,
                14,
                usual.retryCount());
    }

    @Test
    void aWrongPsnGetsNoAnswer() {
        near.queuePair.connect(changed(far.peering(), 7, 1024));
        far.queuePair.connect(near.peering());
        near.aimAt(far.memory, 0);
        near.post(1, Opcode.WRITE, 8);
        Polled.from(near.sent).expect(1, CompletionStatus.RETRY_EXC_ERR);
    }

    @Test
    void unlikeMtusFailALongMessage() {
        near.queuePair.connect(changed(far.peering(), far.peering().localPsn(), 4096));
        far.queuePair.connect(near.peering());
        near.aimAt(far.memory, 0);
        near.post(1, Opcode.WRITE, 2048);
        Polled.from(near.sent).expect(1, CompletionStatus.REM_INV_REQ_ERR);
    }

    @Test
    void aRouteWithoutAGidIsRefused() {
        assertThatThrownBy(
                        () ->
                                near.queuePair.connect(
                                        End.peering(
                                                Route.to(1, 5, null, 0), far.queuePair.number())))
                .hasMessageContaining("addresses by GID");
    }

    @Test
    void aCompletionQueueOverruns() {
        var events = near.device.watchAsyncEvents();
        CompletionQueue tiny = near.device.createCompletionQueue(2);
        var small =
                new End(
                        near.device,
                        RC,
                        (device, _) -> device.createQueuePair(End.spec(RC, tiny, tiny)));
        small.connectWith(far);
        small.aimAt(far.memory, 0);
        for (int i = 0; i < 3; i++) {
            small.post(i, Opcode.WRITE, 8);
        }
        assertThat(tiny.poll()).isZero();
        assertThat(events.get())
                .extracting(AsyncEvent::kind)
                .containsExactly(AsyncEvent.Kind.CQ_ERR);
    }

    @Test
    void onDemandPagingIsOfferedForSomeRequests() {
        assertThat(near.device.supports(Capability.ON_DEMAND_PAGING)).isTrue();
        assertThat(near.device.supportsOnDemand(RC, Opcode.READ, true)).isTrue();
        assertThat(near.device.supportsOnDemand(Transport.UD, Opcode.SEND, true)).isFalse();
        assertThat(near.device.allocate(4096, Set.of(Access.ON_DEMAND)).segment().byteSize())
                .isEqualTo(4096);
    }

    /** Through the bindings, since our own layer never gets a mask wrong. */
    @Test
    void aTransitionTakesExactlyItsAttributes() {
        try (var arena = Arena.ofConfined()) {
            MemorySegment context =
                    ibverbs_h.ibv_open_device(
                            ibverbs_h.ibv_get_device_list(MemorySegment.NULL).get(ADDRESS, 0));
            MemorySegment queue =
                    ibverbs_h.ibv_create_cq(context, 1, MemorySegment.NULL, MemorySegment.NULL, 0);
            MemorySegment init = ibv_qp_init_attr.allocate(arena);
            ibv_qp_init_attr.qp_type(init, ibverbs_h.IBV_QPT_RC());
            ibv_qp_init_attr.send_cq(init, queue);
            ibv_qp_init_attr.recv_cq(init, queue);
            MemorySegment queuePair =
                    ibverbs_h.ibv_create_qp(ibverbs_h.ibv_alloc_pd(context), init);
            MemorySegment attr = ibv_qp_attr.allocate(arena);
            ibv_qp_attr.qp_state(attr, ibverbs_h.IBV_QPS_INIT());
            ibv_qp_attr.port_num(attr, (byte) 1);
            int tooFew =
                    ibverbs_h.IBV_QP_STATE()
                            | ibverbs_h.IBV_QP_PORT()
                            | ibverbs_h.IBV_QP_PKEY_INDEX();
            int exact = tooFew | ibverbs_h.IBV_QP_ACCESS_FLAGS();

            assertThat(ibverbs_h.ibv_modify_qp(queuePair, attr, tooFew)).isNotZero();
            assertThat(ibverbs_h.ibv_modify_qp(queuePair, attr, exact | ibverbs_h.IBV_QP_QKEY()))
                    .isNotZero();
            assertThat(ibverbs_h.ibv_modify_qp(queuePair, attr, exact)).isZero();
            assertThat(ibverbs_h.ibv_destroy_qp(queuePair)).isZero();
        }
    }
}
