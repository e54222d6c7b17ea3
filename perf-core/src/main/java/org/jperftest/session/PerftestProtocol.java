package org.jperftest.session;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jperftest.channel.Greeting;
import org.jperftest.channel.KeyFormat;
import org.jperftest.channel.Link;
import org.jperftest.channel.Preamble;
import org.jperftest.channel.StockChannel;
import org.jperftest.engine.Endpoint;
import org.jperftest.host.HostSurvey;
import org.jperftest.result.Failure;
import org.jperftest.result.Host;
import org.jperftest.result.Tally;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Plan;
import org.jperftest.spec.Rules;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.jperftest.spec.TestKind.Operation;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.QueuePairAddress;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** The protocol of stock perftest, which negotiates nothing: each end goes by its own flags. */
final class PerftestProtocol implements Protocol {
    /** What ConnectX allows. The other common adapters allow more. */
    private static final int USUAL_READS = 16;

    /**
     * The first perftest that turns on out-of-order placement (25.01), and the first with the
     * flag's new name.
     */
    private static final double WITH_DDP = 6.24;

    private static final double WITH_ENHANCED_REORDER = 6.27;
    private static final int MELLANOX = 0x02c9;

    /** ConnectX-7 and later, BlueField-3 and later, and the virtual function of any of them. */
    private static final Set<Integer> MAY_PLACE_OUT_OF_ORDER =
            Set.of(4126, 4129, 4131, 4133, 4135, 41692, 41695);

    private final Link link;
    private final Greeting peer;
    private final StockChannel channel;
    private KeyFormat format = KeyFormat.BINARY;
    private boolean readsGiven;

    /** perftest's barrier is an exchange of the first queue pair's address. */
    private QueuePairAddress first = QueuePairAddress.EMPTY;

    PerftestProtocol(Link link, Greeting peer, Session.Terms terms) {
        this.link = link;
        this.peer = peer;
        channel = new StockChannel(link, terms.client(), terms.timeout(), terms.stop());
    }

    @Override
    public Plan.PeerTraits traits() {
        return Plan.PeerTraits.PERFTEST;
    }

    @Override
    public Settings agree(Function<@Nullable TestKind, Settings> own, Notices notices) {
        Settings given = own.apply(null);
        Settings test = Rules.effective(given, traits(), notices::add);
        if (!given.has(Flags.VALIDATE)) {
            notices.add("The peer is stock perftest, so validation is off.");
        }
        return test;
    }

    @Override
    public long salt() {
        return 0;
    }

    @Override
    public Peer introduce(Settings test, Plan plan, LocalPath path, Host local, Notices notices) {
        DeviceInfo device = path.device().info();
        if (!test.get(Flags.RDMA_CM) && HostSurvey.usesRoceV1(local)) {
            notices.add(
                    "This end's GID is RoCE v1. Stock does not say what its own is: if that is v2,"
                            + " no packet will arrive. Choose one version with -x on both ends.");
        }
        placementNotice(peer, plan.transport(), device).ifPresent(notices::add);
        format = KeyFormat.of(peer, link.overRdmaCm() != null, path.gid() != null);
        readsGiven = test.has(Flags.READS);
        Preamble preamble = Preamble.exchange(channel, path.mtu());
        if (peer.tradesParameters()) {
            int largest = path.withinMtu(preamble.peerMtu()).sizes(test).getLast();
            new ParameterBlock(
                            test,
                            plan,
                            largest,
                            link.overRdmaCm() != null,
                            device.maxIncomingReads())
                    .exchange(channel);
        }
        return new Peer(null, preamble.peerMtu(), preamble.pageBytes());
    }

    /** For a release that may place data out of order, and cannot be told not to. */
    static Optional<String> placementNotice(Greeting peer, Transport transport, DeviceInfo device) {
        boolean may =
                !peer.tradesParameters()
                        && peer.version() >= WITH_DDP
                        && transport.isReliable()
                        && device.vendorId() == MELLANOX
                        && MAY_PLACE_OUT_OF_ORDER.contains(device.partId());
        String flag =
                peer.version() >= WITH_ENHANCED_REORDER ? "--no_enhanced_reorder" : "--no_ddp";
        return Optional.of(
                        "On adapters like this one, the peer's perftest may turn on out-of-order"
                            + " placement, which both ends must have and jperftest does not. If its"
                            + " banner shows it on, give it "
                                + flag
                                + ".")
                .filter(_ -> may);
    }

    @Override
    public Tally tradeWarmupDamage(Tally mine) {
        return Tally.EMPTY;
    }

    @Override
    public Addresses connect(Endpoint endpoint, LocalPath path, @Nullable CmConnector cm) {
        TestKind kind = endpoint.geometry().plan().kind();
        if (cm != null) {
            cm.connect(
                    endpoint,
                    false,
                    _ -> {
                        handshake();
                        return 0;
                    });
        }
        var local = new ArrayList<>(path.addQueuePairs(endpoint));
        var remote = new ArrayList<QueuePairAddress>();
        first = local.getFirst();
        boolean sends = kind.operation() == Operation.SEND;
        if (kind.isLatency() && !sends) {
            handshake();
        }
        for (int i = 0; i < local.size(); i++) {
            remote.add(
                    cm == null && kind.fetches()
                            ? tradeWithinStocksReads(local, i)
                            : trade(local.get(i)));
        }
        first = local.getFirst();
        path.connect(endpoint, remote);
        // Stock trades every address a second time, and its send tests shake hands before that.
        if (sends) {
            handshake();
        }
        local.forEach(this::trade);
        if (!sends) {
            handshake();
        }
        return new Addresses(local, remote);
    }

    /**
     * Stock asks its own adapter for as many outstanding reads as we announce, and fails if that
     * allows fewer. A server has seen stock's own number by now; a client has to be modest, which
     * does not limit its own reads.
     */
    private QueuePairAddress tradeWithinStocksReads(List<QueuePairAddress> local, int index) {
        QueuePairAddress mine = local.get(index);
        if (channel.isClient()) {
            local.set(index, readsGiven ? mine : mine.withinReads(USUAL_READS));
            return trade(local.get(index));
        }
        QueuePairAddress theirs = format.decode(channel.read(format.bytes(), format.bytes()));
        local.set(index, mine.withinReads(theirs.reads()));
        channel.write(format.encode(local.get(index)));
        return theirs;
    }

    void handshake() {
        trade(first);
    }

    /** The same after the peer's own run, however long that takes. */
    void handshakeAfterPeerRun() {
        format.decode(channel.exchangeAfterPeerRun(format.encode(first)));
    }

    private QueuePairAddress trade(QueuePairAddress mine) {
        return format.decode(channel.exchange(format.encode(mine)));
    }

    @Override
    public Runs runs(Runs.Context context) {
        return new PerftestRuns(context, this, channel);
    }

    @Override
    public Tally peerCounts(boolean fresh) {
        return Tally.EMPTY;
    }

    @Override
    public @Nullable Totals tradeTotals(Totals mine) {
        return null;
    }

    @Override
    public @Nullable Closing tradeClosing(Closing mine) {
        return null;
    }

    @Override
    public Failure abort(Throwable thrown) {
        return Failure.of(thrown);
    }

    @Override
    public void check() {
        channel.check();
    }

    @Override
    public boolean stopRequested() {
        return channel.stopRequested();
    }

    @Override
    public void close() {
        channel.close();
    }
}
