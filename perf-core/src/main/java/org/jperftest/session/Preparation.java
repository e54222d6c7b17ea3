package org.jperftest.session;

import static org.jperftest.spec.Flags.ACK_TIMEOUT;
import static org.jperftest.spec.Flags.CPUS;
import static org.jperftest.spec.Flags.INLINE;
import static org.jperftest.spec.Flags.MTU;
import static org.jperftest.spec.Flags.RDMA_CM;
import static org.jperftest.spec.Flags.READS;
import static org.jperftest.spec.Flags.WARMUP;
import static org.jperftest.spec.Flags.WARM_LAP;

import java.util.List;
import java.util.Map;
import org.jperftest.channel.Channel;
import org.jperftest.channel.CmLink;
import org.jperftest.channel.Greeting;
import org.jperftest.channel.Key;
import org.jperftest.channel.Link;
import org.jperftest.channel.Preamble;
import org.jperftest.channel.StockChannel;
import org.jperftest.engine.Affinity;
import org.jperftest.engine.Endpoint;
import org.jperftest.engine.Geometry;
import org.jperftest.engine.LocalPath;
import org.jperftest.host.CounterWatch;
import org.jperftest.host.HostSurvey;
import org.jperftest.host.NumaNodes;
import org.jperftest.host.PortChoice;
import org.jperftest.host.PortCounters;
import org.jperftest.result.Depths;
import org.jperftest.result.Failure;
import org.jperftest.result.Host;
import org.jperftest.result.Problem;
import org.jperftest.result.Tally;
import org.jperftest.result.WarmupOutcome;
import org.jperftest.session.ControlMessages.Introduction;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Plan;
import org.jperftest.spec.WarmupPlan;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** Takes an agreed test from its device to connected queue pairs, and remembers what it learns. */
final class Preparation {
    final Plan plan;
    final Site site;
    final Host local;

    /** The processors that the test keeps to; empty for any. */
    final List<Integer> cpus;

    final PortCounters countersBefore;
    final RowCounters rowCounters;
    final DeviceEvents events;
    @Nullable Host remote;
    @Nullable WarmupOutcome warmup;
    Map<String, Object> settings;
    boolean laps;

    private final CounterWatch counters;
    private final Link link;
    private final Channel channel;
    private final Environment environment;
    private final NodeResources node;
    private final Findings findings;

    /** What a finished preparation hands on. */
    record Connected(
            Endpoint endpoint, QueuePairConnector connector, List<Integer> sizes, Setup setup) {}

    Preparation(
            Plan plan,
            Link link,
            Channel channel,
            Environment environment,
            NodeResources node,
            Findings findings,
            CloseStack owner) {
        this.plan = plan;
        this.link = link;
        this.channel = channel;
        this.environment = environment;
        this.node = node;
        this.findings = findings;
        findings.agreedOn(plan);
        settings = plan.describe();
        for (int cpu : plan.get(plan.settings().has(CPUS) ? CPUS : Flags.CORES)) {
            Affinity.pin(cpu).close();
        }
        site = Site.open(plan, link, environment, node.devices(), owner, findings::notice);
        local =
                HostSurvey.describe(site.device(), site.port().number(), site.gid())
                        .at(link.localAddress());
        cpus =
                Placement.choose(
                        plan.settings(),
                        local.adapter().numaNode(),
                        NumaNodes.cpuLists(),
                        Affinity::allowed,
                        findings::notice);
        counters = owner.push(new CounterWatch(local.adapter().name(), site.port().number()));
        countersBefore = counters.first();
        rowCounters = new RowCounters(counters);
        events = new DeviceEvents(site.device(), site.port().number());
        LimitJudge.requireAnswerable(plan, local.adapter(), countersBefore);
        for (String name : plan.counterNames()) {
            if (!countersBefore.has(name)) {
                throw Failure.usage(
                        local.adapter().name() + " has no counter " + name + ".",
                        "give -W files under /sys/class/infiniband/DEVICE/ports/PORT, such as"
                                + " counters/port_xmit_data.");
            }
        }
    }

    /** The rate of the slower port, as far as they state one. */
    double portGigabits() {
        double mine = local.adapter().portGigabitsPerSecond();
        double theirs = remote == null ? 0 : remote.adapter().portGigabitsPerSecond();
        return theirs > 0 ? Math.min(mine, theirs) : mine;
    }

    PortCounters readCounters() {
        return counters.read();
    }

    /** At the test's end: what each port counted. A jperftest peer is at the same step. */
    PortTotals tradePortTotals() {
        var mine = new PortTotals.Message(rowCounters.total());
        return new PortTotals(
                mine.total(),
                plan.ownPeer()
                        ? ControlMessages.exchange(channel, mine, PortTotals.Message.class).total()
                        : null);
    }

    Connected connect(Greeting peer, long salt, Progress progress, CloseStack owner) {
        if (plan.ownPeer()) {
            introduce();
        } else if (!plan.get(RDMA_CM) && usesRoceV1(local)) {
            findings.notice(
                    "This end's GID is RoCE v1. Stock does not say what its own is: if that is v2,"
                            + " no packet will arrive. Choose one version with -x on both ends.");
        }
        Device device = site.device();
        Notices.ofDevice(plan, device.info(), peer).forEach(findings::noticeOnce);
        Preamble preamble = Preamble.exchange(channel, site.mtu(plan));
        var port =
                new LocalPath(
                        site.port(),
                        site.gid(),
                        agreeOnMtu(preamble.peerMtu()),
                        plan.get(RDMA_CM) ? link.localAddress() : null);
        List<Integer> sizes = plan.sizes(port.mtu(), site.port());
        if (peer.tradesParameters()) {
            new ParameterBlock(
                            plan,
                            sizes.getLast(),
                            link instanceof CmLink,
                            device.info().maxIncomingReads())
                    .exchange((StockChannel) channel);
        }
        Geometry.Room room = environment.room(device);
        Geometry geometry =
                node.memory()
                        .reserve(
                                left ->
                                        Geometry.fit(
                                                plan,
                                                device.info(),
                                                sizes.getLast(),
                                                preamble.pageBytes(),
                                                new Geometry.Room(
                                                        room.lockable(),
                                                        Math.min(room.cap(), left))),
                                PortChoice.sameHost(link.localAddress(), link.peerAddress())
                                        ? 2
                                        : 1,
                                owner);
        Depths depths = geometry.depths(sizes.getLast(), geometry.rxDepth());

        progress.enter(Problem.Phase.WARMUP);
        countOnBothEnds(warmUp(port, sizes, depths));

        progress.enter(Problem.Phase.CONNECTION);
        var endpoint = owner.push(new Endpoint(device, site.port().number(), geometry, salt));
        var connector =
                new QueuePairConnector(plan, channel, Key.Form.of(peer, link, site.gid() != null));
        CmConnector cm =
                plan.get(RDMA_CM)
                        ? new CmConnector(plan, (CmLink) link, channel, device, owner)
                        : null;
        events.watch(endpoint);
        connector.connect(endpoint, device, port, cm);
        if (cm != null && !cm.hasAckTimeout() && plan.settings().has(ACK_TIMEOUT)) {
            findings.notice(
                    "With -R, -u has an effect only for RC on InfiniBand and RoCE, from Linux 5.1"
                            + " on.");
        }
        int inline =
                Math.min(plan.get(INLINE), endpoint.qps().getFirst().queuePair().inlineBytes());
        noticeIfLess(INLINE, inline);
        noticeIfLess(READS, LocalPath.reads(plan, device.info()));
        var setup =
                new Setup(
                        plan,
                        device.info(),
                        port,
                        depths,
                        inline,
                        link instanceof CmLink,
                        connector.localKeys(),
                        connector.remoteKeys());
        settings = setup.describe(sizes);
        return new Connected(endpoint, connector, sizes, setup);
    }

    private void introduce() {
        boolean warms = !plan.get(WARMUP).isZero();
        Introduction theirs =
                ControlMessages.exchange(
                        channel,
                        new Introduction(local, site.gid() != null, warms),
                        Introduction.class);
        remote = theirs.host().at(link.peerAddress());
        laps = (warms && theirs.warmsUp()) || plan.get(WARM_LAP);
        String here = local.adapter().name();
        String there = Failure.printable(theirs.host().adapter().name());
        if (here.equals(Devices.SHARED_MEMORY) != there.equals(Devices.SHARED_MEMORY)) {
            throw Failure.unsupported(
                    "One end is on "
                            + here
                            + " and the other on "
                            + there
                            + ", which cannot reach each other.",
                    "choose the same kind of device with -d on both ends.");
        }
        if (!plan.get(RDMA_CM) && theirs.usesGid() != (site.gid() != null)) {
            throw Failure.unsupported(
                    "One end addresses by GID and the other by LID alone.",
                    "use ports of one link layer, and on InfiniBand give -x to both ends: a port"
                            + " that requires a GRH always uses a GID.");
        }
        if (!plan.get(RDMA_CM) && usesRoceV1(local) != usesRoceV1(theirs.host())) {
            throw PortChoice.unlikeRoceVersions();
        }
    }

    private static boolean usesRoceV1(Host host) {
        return HostSurvey.label(GidEntry.Type.ROCE_V1).equals(host.adapter().gidType());
    }

    private int agreeOnMtu(int theirs) {
        int mine = site.mtu(plan);
        if (!plan.get(RDMA_CM)) {
            noticeIfLess(MTU, mine);
        }
        if (mine != theirs) {
            findings.notice(
                    "The MTU is "
                            + mine
                            + " here and "
                            + theirs
                            + " at the peer, so the run uses "
                            + Math.min(mine, theirs)
                            + ".");
        }
        return Math.min(mine, theirs);
    }

    private void noticeIfLess(Flag<Integer> flag, int granted) {
        if (plan.settings().has(flag) && granted < plan.get(flag)) {
            findings.notice(
                    local.adapter().name()
                            + " allows "
                            + flag
                            + " "
                            + granted
                            + ", not "
                            + plan.get(flag)
                            + ".");
        }
    }

    /**
     * Trades the warm-up's damage now, so that both ends know of it even if the test later breaks
     * off.
     */
    private void countOnBothEnds(Tally mine) {
        Tally theirs =
                plan.ownPeer() ? ControlMessages.exchange(channel, mine, Tally.class) : Tally.EMPTY;
        findings.count(plan.client() ? mine : theirs, Transport.RC);
        findings.count(plan.client() ? theirs : mine, Transport.RC);
    }

    /** Returns the damage that the warm-up met. */
    private Tally warmUp(LocalPath port, List<Integer> sizes, Depths depths) {
        if (plan.get(WARMUP).isZero() || !environment.warmsUp()) {
            return Tally.EMPTY;
        }
        // A passive end has no loop, unless it is the client of a server in this very JVM.
        if (plan.isPassive() && !(plan.client() && environment.hasBothEnds())) {
            return Tally.EMPTY;
        }
        Warmups.Report report =
                node.warmups()
                        .warmUp(
                                plan,
                                () -> WarmupPlan.of(plan, sizes, depths),
                                site.device(),
                                port,
                                environment.log() != null,
                                channel);
        WarmupOutcome outcome = report.outcome();
        warmup = outcome;
        Tally damage =
                report.damage()
                        .at("in the " + (plan.client() ? "client" : "server") + "'s warm-up");
        if (outcome.problem() != null) {
            findings.notice(
                    "The warm-up could not run, so the first messages may be slow. "
                            + outcome.problem());
        } else if (report.ran()
                && !outcome.settled()
                && damage.equals(Tally.EMPTY)
                && !channel.stopRequested()) {
            findings.notice(
                    "The JIT had not settled when the warm-up ended. Raise --warmup for a short"
                            + " run.");
        }
        return damage;
    }
}
