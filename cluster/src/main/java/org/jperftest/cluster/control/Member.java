package org.jperftest.cluster.control;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jperftest.api.TestSpec;
import org.jperftest.channel.Hosts;
import org.jperftest.channel.Link;
import org.jperftest.channel.Redial;
import org.jperftest.channel.Service;
import org.jperftest.channel.TcpLink;
import org.jperftest.cluster.launch.Launch;
import org.jperftest.cluster.plan.DeviceWishes;
import org.jperftest.cluster.plan.TestSpecs;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.result.Memory;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.jspecify.annotations.Nullable;

/** A rank's end of the control protocol. Rank 0 has one too, since it is a node like any other. */
public final class Member {
    private static final Duration POLL = Duration.ofMillis(50);

    /** After Ctrl-C or TERM, how long a rank gives rank 0 to write its files. */
    private static final Duration FOR_RANK_ZERO = Duration.ofMillis(3500);

    private static final Duration TO_CLOSE = Duration.ofSeconds(1);

    /**
     * What a rank was given for itself.
     *
     * @param flags the other flags that may differ between nodes
     * @param settings the flags that all ranks must agree on
     */
    public record Own(
            Launch launch,
            List<String> switches,
            DeviceWishes wishes,
            Map<String, String> flags,
            Map<String, String> settings,
            @Nullable InetAddress bind,
            Duration joinTimeout,
            Duration timeout) {
        public Own with(Launch other) {
            return new Own(other, switches, wishes, flags, settings, bind, joinTimeout, timeout);
        }
    }

    private final Own own;
    private final BooleanSupplier interrupt;
    private final Consumer<String> notices;
    private final CompletableFuture<ExitStatus> verdict = new CompletableFuture<>();

    /** One thread does what rank 0 asks, in order, while another stays free to hear a stop. */
    private final ExecutorService work =
            Executors.newSingleThreadExecutor(
                    Thread.ofPlatform().daemon().name("cluster-rank").factory());

    private final Map<Integer, Rail> rails = new HashMap<>();
    private @Nullable PortSurvey survey;
    private List<CompletableFuture<PairResult>> outcomes = List.of();
    private CompletableFuture<Boolean> start = new CompletableFuture<>();
    private volatile boolean stopping;

    public Member(Own own, BooleanSupplier interrupt, Consumer<String> notices) {
        this.own = own;
        this.interrupt = interrupt;
        this.notices = notices;
    }

    /** Takes part to the end, and returns rank 0's verdict. */
    public ExitStatus run() {
        try (var channel = new ControlChannel(Service.CLUSTER.greet(dial()), true, own.timeout())) {
            Launch launch = own.launch();
            channel.send(
                    new Message.Hello(
                            Message.PROTOCOL,
                            launch.job(),
                            launch.rank(),
                            launch.ranks(),
                            launch.name(),
                            own.bind() == null || own.bind().isAnyLocalAddress()
                                    ? null
                                    : own.bind().getHostAddress(),
                            own.switches(),
                            own.settings()));
            Thread.ofPlatform().daemon().name("cluster-control").start(() -> listen(channel));
            try {
                return awaitVerdict(channel);
            } finally {
                windDown();
            }
        }
    }

    /** Rank 0 may start last, and under Kubernetes its name exists only once it has. */
    private Link dial() {
        Launch launch = own.launch();
        long start = System.nanoTime();
        var redial = new Redial(own.joinTimeout(), interrupt);
        while (true) {
            try {
                return TcpLink.connect(
                        new InetSocketAddress(Hosts.resolve(launch.host()), launch.port()),
                        own.joinTimeout().minusNanos(System.nanoTime() - start),
                        interrupt);
            } catch (Failure e) {
                if (!redial.again()) {
                    throw Failure.broken(
                            "%s found no rank 0 at %s port %d. %s"
                                    .formatted(
                                            launch.name(),
                                            launch.host(),
                                            launch.port(),
                                            e.problem().cause()),
                            "look at rank 0's output, name its host with --coordinator, let the"
                                    + " port through the firewall, or raise --join-timeout.");
                }
                LockSupport.parkNanos(POLL.toNanos());
            }
        }
    }

    private ExitStatus awaitVerdict(ControlChannel channel) {
        while (!interrupt.getAsBoolean()) {
            ExitStatus status = verdictWithin(POLL);
            if (status != null) {
                return status;
            }
        }
        channel.send(new Message.Leaving());
        stopping = true;
        return requireNonNullElse(verdictWithin(FOR_RANK_ZERO), ExitStatus.BROKEN);
    }

    private @Nullable ExitStatus verdictWithin(Duration time) {
        try {
            return verdict.get(time.toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            return null;
        } catch (ExecutionException e) {
            throw Failure.of(requireNonNull(e.getCause()));
        } catch (InterruptedException e) {
            throw Failure.broken("Interrupted while waiting for rank 0.", "let the run finish.");
        }
    }

    private void listen(ControlChannel channel) {
        try {
            // Rank 0 answers a Hello at once. After that, a run lasts as long as rank 0 likes.
            obey(channel.receive(own.joinTimeout().plus(own.timeout())), channel);
            while (!verdict.isDone()) {
                obey(channel.receive(), channel);
            }
        } catch (Failure e) {
            verdict.completeExceptionally(
                    Failure.broken(
                            "%s ends, because rank 0 %s."
                                    .formatted(own.launch().name(), channel.describeLoss(e)),
                            "look at rank 0's output. If a program other than jperftest cluster has"
                                    + " its port, choose another with --port."));
        }
    }

    private void obey(Message message, ControlChannel channel) {
        switch (message) {
            case Message.Refused refused ->
                    verdict.completeExceptionally(
                            Failure.broken(
                                    "Rank 0 at %s port %d refused %s: %s."
                                            .formatted(
                                                    own.launch().host(),
                                                    own.launch().port(),
                                                    own.launch().name(),
                                                    refused.reason()),
                                    "give each job a port of its own with --port, and every node"
                                            + " the same jperftest."));
            case Message.Excluded excluded ->
                    notices.accept(
                            own.launch().name() + " takes no part: it " + excluded.reason() + ".");
            case Message.Finish finish -> verdict.complete(finish.status());
            case Message.Welcome welcome -> answer(channel, () -> survey(welcome, channel));
            case Message.Open open -> answer(channel, () -> open(open, channel));
            case Message.Prepare prepare -> answer(channel, () -> connect(prepare, channel));
            case Message.Start _ -> answer(channel, () -> finishTests(true));
            case Message.Stop _ -> {
                stopping = true;
                answer(channel, () -> finishTests(false));
            }
            case Message.ReadCounters _ -> answer(channel, this::readCounters);
            default -> throw Failure.garbled("a message that only other ranks send");
        }
    }

    private void answer(ControlChannel channel, Supplier<Message> task) {
        synchronized (work) {
            if (!work.isShutdown()) {
                work.execute(
                        () -> {
                            try {
                                channel.send(task.get());
                            } catch (RuntimeException | OutOfMemoryError e) {
                                verdict.completeExceptionally(e);
                            }
                        });
            }
        }
    }

    private Message survey(Message.Welcome welcome, ControlChannel channel) {
        DeviceWishes wishes = own.wishes().orElse(welcome.wishes());
        Integer gidIndex = Settings.parse(TestKind.WRITE_BW, own.flags()).find(Flags.GID_INDEX);
        survey = new PortSurvey(wishes, gidIndex, channel.link().localAddress());
        return new Message.Surveyed(survey.inventory(), wishes);
    }

    private Message open(Message.Open open, ControlChannel channel) {
        open.tests().forEach(Member::requireTyped);
        if (survey == null || !rails.isEmpty()) {
            throw Failure.garbled("an order to open ports at the wrong time");
        }
        var servers = new HashMap<Integer, Integer>();
        var problems = new HashMap<Integer, String>();
        var gpus = new HashMap<Integer, Memory>();
        var warmModels = new HashSet<String>();
        for (var wanted : new TreeMap<>(open.ports()).entrySet()) {
            int index = wanted.getKey();
            Port port = survey.port(wanted.getValue());
            try {
                Rail rail = openRail(index, port, survey.pauses(port), open, channel);
                rails.put(index, rail);
                servers.put(index, rail.serverPort());
                rail.gpu().ifPresent(gpu -> gpus.put(index, gpu));
                // The ports of one model run the same code, so one warm-up serves them all.
                if (warmModels.add(String.valueOf(port.model()))) {
                    open.tests().forEach(test -> warmUp(rail, index, test, channel));
                }
            } catch (RuntimeException e) {
                problems.put(index, Rail.problem(e));
            }
        }
        return new Message.Opened(servers, problems, gpus);
    }

    private static void warmUp(Rail rail, int index, TestSpec test, ControlChannel channel) {
        rail.warmUp(test)
                .ifPresent(damage -> channel.send(new Message.WarmUpDamage(index, test, damage)));
    }

    private Rail openRail(
            int index, Port port, PauseCounters pauses, Message.Open open, ControlChannel channel) {
        var flags = new HashMap<>(own.flags());
        InetAddress listenOn = own.bind();
        for (TestSpec test : open.tests()) {
            // These hold for a server too, which does not take them from its clients.
            flags.putAll(test.settings().only(Flag.Scope.OWN).text());
            if (test.settings().hasSideChannelOverCm()) {
                listenOn = Hosts.resolve(addressForCm(port));
                flags.put(Flags.CM_SIDE_CHANNEL.name(), "true");
                flags.put(Flags.SOURCE_ADDRESS.name(), addressForCm(port));
            }
        }
        return new Rail(
                port,
                pauses,
                flags,
                new InetSocketAddress(listenOn, 0),
                open.clients(),
                () -> stopping,
                damage -> channel.send(new Message.ServedDamage(index, damage)));
    }

    private static String addressForCm(Port port) {
        if (port.address() == null) {
            throw Failure.broken(
                    port.name() + " has no IP address, which rdma_cm needs.",
                    "give its network interface one, or leave -R out.");
        }
        return port.address();
    }

    private Message readCounters() {
        return new Message.Counters(
                rails.entrySet().stream()
                        .collect(
                                toMap(Map.Entry::getKey, rail -> rail.getValue().countersMoved())));
    }

    /** Connects all at once, since the peers of an all-to-all are connecting to us meanwhile. */
    private Message connect(Message.Prepare prepare, ControlChannel channel) {
        for (Message.Order order : prepare.orders()) {
            requireTyped(order.test());
            if (!rails.containsKey(order.rail()) || order.port() < 1 || order.port() > 65535) {
                throw Failure.garbled("a test for a rail or port that does not exist");
            }
        }
        start = new CompletableFuture<>();
        outcomes = new ArrayList<>();
        var connections = new ArrayList<CompletableFuture<Boolean>>();
        for (Message.Order order : prepare.orders()) {
            var server =
                    new InetSocketAddress(
                            order.address() == null
                                    ? channel.link().peerAddress()
                                    : Hosts.resolve(order.address()),
                            order.port());
            var connected = new CompletableFuture<Boolean>();
            connections.add(connected);
            outcomes.add(
                    requireNonNull(rails.get(order.rail()))
                            .run(order.test(), server, connected, start));
        }
        connections.forEach(CompletableFuture::join);
        return new Message.Ready();
    }

    private Message finishTests(boolean run) {
        start.complete(run);
        return new Message.Done(outcomes.stream().map(CompletableFuture::join).toList());
    }

    /** A node runs the eight tests and nothing else, with no flag that names a file. */
    private static void requireTyped(TestSpec test) {
        if (!test.settings().given().stream().allMatch(TestSpecs::mayTravel)) {
            throw Failure.broken(
                    "Rank 0 asked for a test with a flag that a node does not accept.",
                    "run the same jperftest on every node.");
        }
    }

    private void windDown() {
        stopping = true;
        synchronized (work) {
            work.execute(
                    () -> {
                        finishTests(false);
                        rails.values().forEach(Rail::close);
                    });
            work.shutdown();
        }
        try {
            // A rank whose driver hangs must still exit, which frees the adapter as well.
            work.awaitTermination(TO_CLOSE.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
