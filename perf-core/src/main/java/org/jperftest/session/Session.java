package org.jperftest.session;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jperftest.channel.CmLink;
import org.jperftest.channel.Greeting;
import org.jperftest.channel.Link;
import org.jperftest.cuda.GpuAllocator;
import org.jperftest.engine.Affinity;
import org.jperftest.engine.Endpoint;
import org.jperftest.engine.Geometry;
import org.jperftest.engine.PoolAllocator;
import org.jperftest.host.CounterWatch;
import org.jperftest.host.HostSurvey;
import org.jperftest.host.PortChoice;
import org.jperftest.result.Depths;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.result.Host;
import org.jperftest.result.Memory;
import org.jperftest.result.Problem;
import org.jperftest.result.Tally;
import org.jperftest.spec.Flags;
import org.jperftest.spec.GpuOptions;
import org.jperftest.spec.Observer;
import org.jperftest.spec.Plan;
import org.jperftest.spec.Settings;
import org.jperftest.spec.Setup;
import org.jperftest.spec.TestKind;
import org.jperftest.spec.WarmupPlan;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/**
 * One end of one test, from a link whose greeting is done to the verdict. The steps come in one
 * order whoever the peer is: agree, choose a port, introduce, warm up, connect, run, close.
 */
final class Session {
    private static final long NAP_NANOS = 20_000_000;

    /**
     * How this end stands among the node's tests.
     *
     * @param standing whether it is one test of a server that goes on listening
     * @param ends how many ends share the process's memlock limit and the node's memory budget
     * @param sharesThreads whether the node's threads poll for it, so that it can be a virtual
     *     thread
     * @param stop whether a user has asked for it to end early
     */
    record Terms(
            boolean client,
            boolean standing,
            int ends,
            boolean sharesThreads,
            Duration timeout,
            BooleanSupplier stop) {}

    private final LocalNode node;
    private final Link link;
    private final Terms terms;
    private final Observer observer;
    private final Notices notices;
    private final Protocol protocol;
    private final Progress progress = new Progress();
    private final CloseStack resources = new CloseStack();

    /** Closed as soon as the runs are over, so that the last interval ends with them. */
    private final CloseStack intervals = new CloseStack();

    /** Null while the pools lie in host memory. */
    private @Nullable GpuAllocator gpu;

    /** It takes over the link, but does not close it. */
    Session(LocalNode node, Link link, Greeting peer, Terms terms, Observer observer) {
        this.node = node;
        this.link = link;
        this.terms = terms;
        this.observer = observer;
        notices = new Notices(observer);
        protocol =
                resources.push(
                        peer.jperftest()
                                ? new JperftestProtocol(link, terms)
                                : new PerftestProtocol(link, peer, terms));
        observer.following(progress::status);
    }

    /**
     * Runs the test, and frees all that it took.
     *
     * @param own see {@link Protocol#agree}
     * @param script what to do once the ends are connected, such as {@link Runs#runAll}
     */
    Verdict run(Function<@Nullable TestKind, Settings> own, Consumer<Runs> script) {
        return Verdict.closing(
                resources,
                () -> {
                    Verdict verdict;
                    try {
                        progress.enter(Problem.Phase.AGREEMENT);
                        Settings test = protocol.agree(own, notices);
                        verdict =
                                runOnPort(
                                        test,
                                        Plan.of(test, terms.client(), protocol.traits()),
                                        script);
                    } catch (RuntimeException | VirtualMachineError | LinkageError e) {
                        verdict = Verdict.of(abort(e), link.peerAddress());
                    }
                    observer.ended();
                    return verdict;
                });
    }

    /** Throws only until it has a usable port. From there on, every outcome has a result. */
    private Verdict runOnPort(Settings test, Plan plan, Consumer<Runs> script) {
        progress.enter(Problem.Phase.SETUP);
        notices.addOverridden(test, plan);
        LocalPath path = LocalPath.open(test, plan, link, node, resources, notices);
        GpuOptions onGpu = plan.memory().gpu();
        gpu = onGpu == null ? null : new GpuAllocator(onGpu, path.device(), resources);
        Host local =
                HostSurvey.describe(path.device(), path.port().number(), path.gid())
                        .at(link.localAddress())
                        .with(gpu == null ? Memory.HOST : gpu.memory());
        List<Integer> cpus = Placement.choose(test, local.adapter().numaNode(), notices::add);
        var counters =
                resources.push(new CounterWatch(local.adapter().name(), path.port().number()));
        LimitJudge.requireAnswerable(test, local.adapter(), counters.first());
        var events = new DeviceEvents(path.device(), path.port().number());
        var findings = new Findings(test, plan, local, observer, notices);
        Failure breakdown = null;
        try (var _ = Affinity.confine(cpus)) {
            // Registering touches the pools first, which puts them on that thread's NUMA node.
            Runs.Context connected =
                    Affinity.within(cpus, () -> connect(findings, path, cpus, counters, events));
            Runs runs = resources.push(protocol.runs(connected));
            script.accept(runs);
            close(runs, findings, counters);
        } catch (RuntimeException | VirtualMachineError | LinkageError e) {
            breakdown = abort(explain(e, findings, path, events));
            if (findings.isDamaged() && breakdown.status() != ExitStatus.DAMAGED) {
                notices.add("After the damage the run broke off. " + breakdown.problem().cause());
            }
        }
        intervals.close();
        events.notices(breakdown != null).forEach(notices::add);
        if (breakdown == null) {
            waitBeforeTeardown(test.get(Flags.WAIT_DESTROY));
        }
        return Verdict.of(findings, breakdown, counters.read().changeSince(counters.first()), link);
    }

    private Runs.Context connect(
            Findings findings,
            LocalPath offered,
            List<Integer> cpus,
            CounterWatch counters,
            DeviceEvents events) {
        // A container's quota counts too, which threads without work of their own would use up.
        int processors =
                Math.min(
                        Runtime.getRuntime().availableProcessors(),
                        cpus.isEmpty() ? Integer.MAX_VALUE : cpus.size());
        Settings placed = Placement.withSpareCores(findings.test, processors, terms.ends());
        Settings test = findings.test;
        Plan plan = Plan.of(placed, terms.client(), protocol.traits());
        Device device = offered.device();

        Protocol.Peer peer = protocol.introduce(test, plan, offered, findings.local, notices);
        findings.remote = peer.host();
        GpuAdvice.introduce(findings);
        LocalPath path = offered.withinMtu(peer.mtu());
        if (offered.mtu() != peer.mtu()) {
            notices.add(
                    "The MTU is %d here and %d at the peer, so the run uses %d."
                            .formatted(offered.mtu(), peer.mtu(), path.mtu()));
        }
        List<Integer> sizes = path.sizes(test);
        Geometry geometry =
                node.memory()
                        .reserve(
                                Memory.of(peer.host()).onGpu() ? plan.facingGpu() : plan,
                                device,
                                sizes.getLast(),
                                peer.pageBytes(),
                                terms.ends(),
                                PortChoice.sameHost(link.localAddress(), link.peerAddress()),
                                resources);
        Depths depths = geometry.depths(sizes.getLast(), geometry.rxDepth());

        progress.enter(Problem.Phase.WARMUP);
        Tally damage =
                warmUp(findings, path, () -> WarmupPlan.of(placed, plan.client(), sizes, depths));
        findings.countWarmups(damage, protocol.tradeWarmupDamage(damage));

        progress.enter(Problem.Phase.CONNECTION);
        var endpoint =
                resources.push(
                        new Endpoint(
                                device,
                                path.port().number(),
                                geometry,
                                requireNonNullElse(gpuPools(), PoolAllocator.of(plan.memory())),
                                protocol.salt()));
        endpoint.keepTo(cpus);
        events.watch(endpoint);
        CmLink control = test.get(Flags.RDMA_CM) ? link.overRdmaCm() : null;
        Protocol.Addresses addresses =
                protocol.connect(
                        endpoint,
                        path,
                        control == null
                                ? null
                                : new CmConnector(
                                        test, plan, control, protocol, device, resources, notices));
        int queuePairs = plan.queues().queuePairs();
        var setup =
                new Setup(
                        test,
                        plan,
                        device.info(),
                        path.port(),
                        path.gid(),
                        path.mtu(),
                        depths,
                        Math.min(
                                test.get(Flags.INLINE),
                                endpoint.qps().getFirst().queuePair().inlineBytes()),
                        link.overRdmaCm() != null,
                        addresses.local().subList(0, queuePairs),
                        addresses.remote().subList(0, queuePairs),
                        gpu == null ? null : gpu.pools());
        notices.addIfLess(test, Flags.INLINE, device.info().name(), setup.inlineBytes());
        notices.addIfLess(
                test, Flags.READS, device.info().name(), plan.path().readsOn(device.info()));
        findings.recorded = setup.recorded(sizes);
        observer.connected(setup);
        var sampler =
                intervals.push(
                        new IntervalSampler(
                                findings, endpoint, protocol, counters::read, observer));
        return new Runs.Context(
                findings,
                endpoint,
                sizes,
                cpus,
                terms.sharesThreads() ? node.threads().within(cpus) : null,
                node.clock(),
                progress,
                observer,
                new RowCounters(counters),
                sampler);
    }

    private @Nullable PoolAllocator gpuPools() {
        GpuAllocator chosen = gpu;
        return chosen == null
                ? null
                : (device, bytes, access, _, owner) ->
                        chosen.allocate(device, bytes, access, owner);
    }

    /** Returns the damage that the warm-up met. */
    private Tally warmUp(Findings findings, LocalPath path, Supplier<List<WarmupPlan>> tests) {
        Plan plan = findings.plan;
        Duration limit = findings.test.get(Flags.WARMUP);
        // A passive end has no loop. With both ends in this JVM and on one kind of memory, the
        // client warms up for both.
        boolean together =
                findings.test.get(Flags.LOOPBACK)
                        && Memory.of(findings.local).onGpu() == Memory.of(findings.remote).onGpu();
        if (limit.isZero() || (together ? !plan.client() : plan.isPassive())) {
            return Tally.EMPTY;
        }
        Warmups.Report report =
                node.warmups()
                        .warmUp(
                                plan,
                                limit,
                                tests,
                                path,
                                gpuPools(),
                                observer.recorder() != null,
                                protocol);
        findings.warmup = report.outcome();
        if (report.outcome().problem() != null) {
            notices.add(
                    "The warm-up could not run, so the first messages may be slow. "
                            + report.outcome().problem());
        } else if (report.endedTooSoon()) {
            notices.add(
                    "The JIT had not settled when the warm-up ended. Raise --warmup for a short"
                            + " run.");
        }
        return report.damage().at("in the " + plan.role() + "'s warm-up");
    }

    /** Holds the test against this end's limits, and trades the last word with the peer. */
    private void close(Runs runs, Findings findings, CounterWatch counters) {
        progress.enter(Problem.Phase.VERDICT);
        boolean stopped = protocol.stopRequested();
        Protocol.Totals mine = runs.finish();
        findings.limits = new LimitJudge(findings, mine, protocol.tradeTotals(mine)).checks();
        var closing =
                new Protocol.Closing(
                        stopped,
                        findings.missedLimits(),
                        counters.read().changeSince(counters.first()));
        findings.closing = closing;
        findings.peerClosing = protocol.tradeClosing(closing);
    }

    /**
     * Names the cause that the device knows of. A port that went down shows first as a retry error,
     * a stall or the peer's complaint.
     */
    private Throwable explain(
            Throwable thrown, Findings findings, LocalPath path, DeviceEvents events) {
        // A device that will not make the queues or the pools has refused the options.
        boolean refusal =
                thrown instanceof VerbsException
                        && progress.phase() == Problem.Phase.CONNECTION
                        && !findings.test.get(Flags.RDMA_CM);
        if (refusal) {
            return Failure.of(thrown).as(Problem.Kind.UNSUPPORTED);
        }
        Failure explained = events.explain(Failure.of(thrown)).orElse(null);
        if (explained != null || thrown instanceof VerbsException) {
            node.devices().reopen(path.device().info().name());
        }
        if (explained == null) {
            explained = GpuAdvice.explain(findings, Failure.of(thrown)).orElse(null);
        }
        return explained != null ? explained : thrown;
    }

    private Failure abort(Throwable thrown) {
        Problem.Phase phase = progress.phase();
        return protocol.abort(thrown).during(phase, terms.client());
    }

    private void waitBeforeTeardown(Duration wait) {
        long start = System.nanoTime();
        while (System.nanoTime() - start < wait.toNanos() && !terms.stop().getAsBoolean()) {
            LockSupport.parkNanos(NAP_NANOS);
        }
    }
}
