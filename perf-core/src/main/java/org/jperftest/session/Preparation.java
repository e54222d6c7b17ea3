package org.jperftest.session;

import static org.jperftest.plan.Flags.CPUS;
import static org.jperftest.plan.Flags.INLINE;
import static org.jperftest.plan.Flags.MTU;
import static org.jperftest.plan.Flags.RDMA_CM;
import static org.jperftest.plan.Flags.READS;
import static org.jperftest.plan.Flags.WARMUP;
import static org.jperftest.plan.Flags.WARM_LAP;

import java.util.List;
import java.util.Map;
import org.jperftest.connect.Channel;
import org.jperftest.connect.CmLink;
import org.jperftest.connect.Failure;
import org.jperftest.connect.Greeting;
import org.jperftest.connect.HostSurvey;
import org.jperftest.connect.Key;
import org.jperftest.connect.Link;
import org.jperftest.connect.PeerTrouble;
import org.jperftest.connect.PortCounters;
import org.jperftest.connect.Preamble;
import org.jperftest.measure.Affinity;
import org.jperftest.measure.Endpoint;
import org.jperftest.measure.LocalPort;
import org.jperftest.measure.Warmup;
import org.jperftest.plan.Flag;
import org.jperftest.plan.Geometry;
import org.jperftest.plan.Plan;
import org.jperftest.pool.Tally;
import org.jperftest.result.Depths;
import org.jperftest.result.Host;
import org.jperftest.result.WarmupOutcome;
import org.jperftest.session.Wire.Introduction;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** Takes an agreed test from its device to connected queue pairs, and remembers what it learns. */
final class Preparation {
    final Plan plan;
    final Site site;
    final Host local;
    final PortCounters countersBefore;
    @Nullable Host remote;
    @Nullable WarmupOutcome warmup;
    Map<String, Object> settings;
    boolean laps;

    private final Link link;
    private final Channel channel;
    private final Environment environment;
    private final Findings findings;

    /** What a finished preparation hands on. */
    record Connected(Endpoint endpoint, Wiring wiring, List<Integer> sizes, Setup setup) {}

    Preparation(
            Plan plan,
            Link link,
            Channel channel,
            Environment environment,
            Findings findings,
            CloseStack owner) {
        this.plan = plan;
        this.link = link;
        this.channel = channel;
        this.environment = environment;
        this.findings = findings;
        settings = plan.describe();
        for (int cpu : plan.get(CPUS)) {
            Affinity.pin(cpu).close();
        }
        site = Site.open(plan, link, environment, owner, findings::notice);
        local = HostSurvey.describe(site.device(), site.port().number(), site.gid());
        countersBefore = readCounters();
        for (String name : plan.counterNames()) {
            if (!countersBefore.has(name)) {
                throw Failure.usage(
                        local.adapter().name() + " has no counter " + name + ".",
                        "give -W files under /sys/class/infiniband/DEVICE/ports/PORT, such as"
                                + " counters/port_xmit_data.");
            }
        }
    }

    PortCounters readCounters() {
        return PortCounters.read(site.device().info().name(), site.port().number());
    }

    Connected connect(Greeting peer, long salt, Progress progress, CloseStack owner) {
        if (plan.ownPeer()) {
            introduce();
        }
        Device device = site.device();
        Preamble preamble = Preamble.exchange(channel, site.mtu(plan));
        var port = new LocalPort(site.port(), site.gid(), agreeOnMtu(preamble.peerMtu()));
        List<Integer> sizes = plan.sizes(port.mtu(), site.port());
        Geometry geometry =
                Geometry.fit(
                        plan,
                        device.info(),
                        sizes.getLast(),
                        preamble.pageBytes(),
                        environment.room(device));
        Depths depths = geometry.depths(sizes.getLast(), geometry.rxDepth());

        progress.enter("the warm-up");
        countOnBothEnds(warmUp(port, sizes, depths));

        progress.enter("the connection of the queue pairs");
        var endpoint = new Endpoint(device, site.port().number(), geometry, salt);
        var wiring = new Wiring(plan, channel, Key.Form.of(peer, link, site.gid() != null));
        wiring.connect(
                endpoint,
                device,
                port,
                plan.get(RDMA_CM)
                        ? new CmWiring(plan, (CmLink) link, channel, device, owner)
                        : null);
        int inline =
                Math.min(plan.get(INLINE), endpoint.rails().getFirst().queuePair().inlineBytes());
        noticeIfLess(INLINE, inline);
        noticeIfLess(READS, wiring.localKeys().getFirst().reads());
        var setup =
                new Setup(
                        plan,
                        device.info(),
                        port,
                        depths,
                        inline,
                        link instanceof CmLink,
                        wiring.localKeys(),
                        wiring.remoteKeys());
        settings = setup.describe(sizes);
        return new Connected(endpoint, wiring, sizes, setup);
    }

    private void introduce() {
        boolean warms = !plan.get(WARMUP).isZero();
        Introduction theirs =
                Wire.exchange(
                        channel,
                        new Introduction(local, site.gid() != null, warms),
                        Introduction.class);
        remote = theirs.host();
        laps = (warms && theirs.warmsUp()) || plan.get(WARM_LAP);
        String here = local.adapter().name();
        String there = PeerTrouble.printable(theirs.host().adapter().name());
        if (here.equals(Devices.SHARED_MEMORY) != there.equals(Devices.SHARED_MEMORY)) {
            throw Failure.broken(
                    "One end is on "
                            + here
                            + " and the other on "
                            + there
                            + ", which cannot reach each other.",
                    "choose the same kind of device with -d on both ends.");
        }
        if (!plan.get(RDMA_CM) && theirs.usesGid() != (site.gid() != null)) {
            throw Failure.broken(
                    "One end addresses by GID and the other by LID alone.",
                    "use ports of one link layer, and on InfiniBand give -x to both ends or to"
                            + " neither.");
        }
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

    /** At once, so that no later breakdown can hide the damage from either end. */
    private void countOnBothEnds(Tally mine) {
        Tally theirs = plan.ownPeer() ? Wire.exchange(channel, mine, Tally.class) : Tally.EMPTY;
        findings.count(plan.client() ? mine : theirs, Transport.RC);
        findings.count(plan.client() ? theirs : mine, Transport.RC);
    }

    /** Returns the damage that the warm-up met. */
    private Tally warmUp(LocalPort port, List<Integer> sizes, Depths depths) {
        if (plan.get(WARMUP).isZero() || !environment.warmsUp()) {
            return Tally.EMPTY;
        }
        // Where both ends share a JVM, the one that posts has all the code that matters.
        Plan rehearsed = environment.memlockShares() > 1 && plan.isPassive() ? plan.peer() : plan;
        if (rehearsed.isPassive()) {
            return Tally.EMPTY;
        }
        var rehearsal = new Warmup(rehearsed, depths, channel);
        WarmupOutcome outcome =
                rehearsal.run(local.adapter().name(), port, sizes, environment.log() != null);
        warmup = outcome;
        Tally damage =
                rehearsal
                        .damage()
                        .at("in the " + (plan.client() ? "client" : "server") + "'s warm-up");
        if (outcome.problem() != null) {
            findings.notice(
                    "The warm-up could not run, so the first messages may be slow. "
                            + outcome.problem());
        } else if (!outcome.settled() && damage.equals(Tally.EMPTY) && !channel.stopRequested()) {
            findings.notice(
                    "The JIT had not settled when the warm-up ended. Raise --warmup for a short"
                            + " run.");
        }
        // An empty young generation outlasts the heartbeat's garbage by hours.
        System.gc();
        return damage;
    }
}
