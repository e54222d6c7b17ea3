package org.jperftest.cluster.control;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jperftest.channel.Acceptor;
import org.jperftest.channel.Link;
import org.jperftest.channel.LinkListener;
import org.jperftest.channel.Service;
import org.jperftest.cluster.launch.Launch;
import org.jperftest.cluster.launch.OwnSwitches;
import org.jperftest.cluster.plan.DeviceWishes;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.host.PortChoice;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/**
 * Rank 0's end of the control protocol: it admits ranks, hears their answers and notices their
 * loss. Other threads only queue what they read, and the thread that calls this acts on it.
 */
public final class Coordinator implements Resource {
    private static final Duration POLL = Duration.ofMillis(50);

    private static final Duration TO_SAY_HELLO = Duration.ofSeconds(10);

    /** Ranks can get a scheduler's TERM this long before rank 0 does. */
    private static final Duration SIGNAL_SKEW = Duration.ofSeconds(1);

    /** What an interrupted run gives ranks to answer. Ctrl-C allows five seconds in all. */
    private static final Duration AFTER_INTERRUPT = Duration.ofMillis(1500);

    /** What every rank must have been started with, and what it is then told. */
    public record Terms(
            Launch launch, Map<String, String> settings, DeviceWishes wishes, Duration timeout) {}

    /** A message, or without one the end of a channel and how that came. */
    private record Event(
            ControlChannel channel,
            Acceptor.Ticket ticket,
            @Nullable Message message,
            String loss) {}

    final List<Rank> peers;
    final Terms terms;
    final List<Map.Entry<Rank, Message.WarmUpDamage>> warmUpDamage = new ArrayList<>();
    final FreezeWatch freezes = new FreezeWatch(System::nanoTime);
    private final LinkListener listener;
    private final BooleanSupplier interrupt;
    private final Consumer<String> notices;
    private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
    private final Set<ControlChannel> channels = ConcurrentHashMap.newKeySet();
    private final Map<ControlChannel, Rank> peerOf = new HashMap<>();
    private final Map<List<Integer>, PairResult> servedDamage = new HashMap<>();
    private final Map<Rank, Message> answers = new HashMap<>();
    private final Set<Rank> awaited = new HashSet<>();
    private Class<? extends Message> awaitedType = Message.Surveyed.class;
    private boolean joining = true;
    private boolean deserted;
    private long quietUntil = freezes.watchedNanos();
    private @Nullable Long interruptedAt;
    private volatile boolean closed;

    /** Takes over the listener. */
    public Coordinator(
            LinkListener listener,
            Terms terms,
            BooleanSupplier interrupt,
            Consumer<String> notices) {
        this.listener = listener;
        this.terms = terms;
        this.interrupt = interrupt;
        this.notices = notices;
        peers = IntStream.range(0, terms.launch().ranks()).mapToObj(Rank::new).toList();
        awaited.addAll(peers);
        Thread.ofPlatform().daemon().name("cluster-accept").start(this::accept);
    }

    /** Waits until every rank has called or the time is over. Later ones are excluded. */
    public void awaitRanks(Duration limit) {
        long start = freezes.watchedNanos();
        while (peerOf.size() < peers.size() && !interrupted() && !isOver(start, limit)) {
            handleNextEvent();
        }
        joining = false;
        Duration waited =
                Duration.ofNanos(Math.min(freezes.watchedNanos() - start, limit.toNanos()));
        List<String> names =
                terms.launch()
                        .names(
                                peers.stream()
                                        .filter(peer -> peer.named)
                                        .collect(toMap(peer -> peer.rank, peer -> peer.name)));
        for (Rank peer : peers) {
            peer.named |= !peer.name.equals(names.get(peer.rank));
            peer.name = names.get(peer.rank);
            if (peer.channel == null) {
                loseContact(peer, "did not join within " + ControlChannel.seconds(waited), waited);
            }
        }
    }

    /** Waits for what the ranks answer to the welcome that each got as it called. */
    Map<Rank, Message.Surveyed> awaitSurveys(Duration limit) {
        return collect(Message.Surveyed.class, limit);
    }

    /**
     * Sends each rank that is present its message, and waits until each has answered or is lost.
     */
    <T extends Message> Map<Rank, T> ask(
            Collection<Rank> asked,
            Function<Rank, Message> question,
            Class<T> answer,
            Duration limit) {
        answers.clear();
        awaited.clear();
        awaitedType = answer;
        for (Rank peer : asked) {
            if (peer.present()) {
                awaited.add(peer);
                peer.send(question.apply(peer));
            }
        }
        return collect(answer, limit);
    }

    private <T extends Message> Map<Rank, T> collect(Class<T> type, Duration limit) {
        long start = freezes.watchedNanos();
        while (!interrupted()
                && (freezes.watchedNanos() - quietUntil < 0
                        || (!awaited.isEmpty() && !isOver(start, limit)))) {
            handleNextEvent();
        }
        if (interrupted()) {
            awaited.forEach(peer -> peer.send(new Message.Stop()));
            while (!awaited.isEmpty() && !isOver(requireNonNull(interruptedAt), AFTER_INTERRUPT)) {
                handleNextEvent();
            }
        } else {
            List.copyOf(awaited)
                    .forEach(
                            peer ->
                                    lose(
                                            peer,
                                            "gave no answer within "
                                                    + ControlChannel.seconds(limit)));
        }
        var typed = new HashMap<Rank, T>();
        answers.forEach((peer, answer) -> typed.put(peer, type.cast(answer)));
        return typed;
    }

    boolean interrupted() {
        if (interruptedAt == null && (deserted || interrupt.getAsBoolean())) {
            interruptedAt = freezes.watchedNanos();
        }
        return interruptedAt != null;
    }

    /** A rank that got the same signal as rank 0, or gave up on it, is not missing. */
    @Nullable String absence(Rank peer) {
        boolean sameSignal =
                interruptedAt != null
                        && peer.signalledAt != null
                        && interruptedAt - peer.signalledAt < 2 * SIGNAL_SKEW.toNanos();
        return sameSignal || peer.leftUnwatched ? null : peer.absence;
    }

    /** Damage that this server saw in a test that broke off. */
    @Nullable PairResult takeServedDamage(int rank, int rail) {
        return servedDamage.remove(List.of(rank, rail));
    }

    void lose(Rank peer, String reason) {
        peer.lose(reason);
        awaited.remove(peer);
    }

    /**
     * Ranks give up on a rank 0 that is frozen. That ends the run, and is no fault of theirs.
     *
     * @param lately how far back a freeze can be the cause
     */
    private void loseContact(Rank peer, String reason, Duration lately) {
        if (peer.absence == null
                && freezes.freezeWithin(lately).compareTo(terms.timeout().dividedBy(2)) >= 0) {
            peer.leftUnwatched = true;
            deserted = true;
        }
        lose(peer, reason);
    }

    /** Whether the run ends because ranks gave up on this one. */
    boolean deserted() {
        return deserted;
    }

    /** Lets every rank exit. Call it only once the files are written. */
    public void finish(ExitStatus status) {
        channels.forEach(channel -> channel.send(new Message.Finish(status)));
    }

    @Override
    public void close() {
        closed = true;
        freezes.close();
        listener.close();
        // Each close may wait a second for its peer, so they all wait at once.
        try (var closing = Executors.newVirtualThreadPerTaskExecutor()) {
            channels.forEach(channel -> closing.execute(channel::close));
        }
    }

    private void handleNextEvent() {
        Event event;
        try {
            event = events.poll(POLL.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            throw Failure.broken("Interrupted while waiting for the ranks.", "let the run finish.");
        }
        if (event == null) {
            return;
        }
        Rank peer = peerOf.get(event.channel());
        if (peer == null) {
            if (event.message() instanceof Message.Hello hello) {
                admit(event.channel(), event.ticket(), hello);
            }
            return;
        }
        switch (event.message()) {
            case null -> loseContact(peer, event.loss(), terms.timeout());
            case Message.Leaving _ -> {
                if (peer.present()) {
                    peer.signalledAt = freezes.watchedNanos();
                    quietUntil = peer.signalledAt + SIGNAL_SKEW.toNanos();
                    lose(peer, "was told to end");
                }
            }
            case Message.ServedDamage damage ->
                    servedDamage.put(List.of(peer.rank, damage.rail()), damage.figures());
            case Message.WarmUpDamage damage -> warmUpDamage.add(Map.entry(peer, damage));
            case Message answer -> {
                // A rank that is leaving still reports its last tests, which may have seen damage.
                if (awaitedType.isInstance(answer)
                        && (awaited.remove(peer) || peer.signalledAt != null)) {
                    answers.put(peer, answer);
                }
            }
        }
    }

    private void admit(ControlChannel channel, Acceptor.Ticket ticket, Message.Hello hello) {
        String refusal = refusal(hello);
        if (refusal != null) {
            channel.send(new Message.Refused(refusal));
            notices.accept("Refused a process on %s: %s.".formatted(hello.name(), refusal));
            Thread.ofVirtual().start(channel::close);
            return;
        }
        ticket.admit(); // If it was dropped first, its loss is the next event.
        Rank peer = peers.get(hello.rank());
        peerOf.put(channel, peer);
        peer.channel = channel;
        String exclusion = joining ? conflict(hello) : "came after --join-timeout";
        if (joining) {
            peer.name = hello.name();
            peer.switches = hello.switches();
            peer.named = true;
        }
        if (exclusion != null) {
            lose(peer, exclusion);
            peer.send(new Message.Excluded(exclusion));
            return;
        }
        Link link = channel.link();
        peer.address =
                hello.address() != null
                                || PortChoice.sameHost(link.localAddress(), link.peerAddress())
                        ? hello.address()
                        : link.peerAddress().getHostAddress();
        peer.send(new Message.Welcome(terms.wishes()));
    }

    private @Nullable String refusal(Message.Hello hello) {
        Launch launch = terms.launch();
        if (hello.protocol() != Message.PROTOCOL) {
            return "its jperftest speaks another version of the cluster protocol than rank 0's";
        }
        if (!hello.job().equals(launch.job()) || hello.ranks() != launch.ranks()) {
            return "it is of %s, and this port belongs to %s"
                    .formatted(job(hello.job(), hello.ranks()), job(launch.job(), launch.ranks()));
        }
        if (hello.rank() < 0
                || hello.rank() >= peers.size()
                || !Launch.isName(hello.name())
                || !OwnSwitches.areValid(hello.switches())) {
            return "its rank, its name or its switch is not valid";
        }
        return peers.get(hello.rank()).channel != null
                ? "this port's job has a rank " + hello.rank() + " already"
                : null;
    }

    private static String job(String id, int ranks) {
        return (id.isEmpty() ? "a job" : "job " + id) + " with " + ranks + " ranks";
    }

    /** Rank 0's flags count. A rank that was given others would otherwise lose them in silence. */
    private @Nullable String conflict(Message.Hello hello) {
        return hello.settings().entrySet().stream()
                .filter(flag -> !flag.getValue().equals(terms.settings().get(flag.getKey())))
                .map(
                        flag ->
                                "was given --%s %s, and rank 0 was not"
                                        .formatted(flag.getKey(), flag.getValue()))
                .findFirst()
                .orElse(null);
    }

    private void accept() {
        BiConsumer<InetAddress, Failure> strangers = Service.reportingEachCauseOnce(notices);
        new Acceptor<Link>(
                        listener::accept,
                        peers.size() + listener.mostPending(),
                        Thread.ofVirtual(),
                        (link, ticket) -> {
                            try (link) {
                                Service.CLUSTER.awaitGreeting(link, ticket, terms.timeout());
                                read(new ControlChannel(link, false, terms.timeout()), ticket);
                            } catch (Failure e) {
                                if (!closed) {
                                    strangers.accept(link.peerAddress(), e);
                                }
                            }
                        })
                // The listener is closed, or descriptors ran out. Ranks that cannot join are named.
                .runUntil(() -> closed, _ -> {});
    }

    /** On a virtual thread, whose side channel then needs no platform thread either. */
    private void read(ControlChannel channel, Acceptor.Ticket ticket) {
        channels.add(channel);
        try {
            // A rank loads the JSON library for its Hello, which can take seconds on a busy host.
            Message message = channel.receive(terms.timeout().plus(TO_SAY_HELLO));
            if (!(message instanceof Message.Hello)) {
                return;
            }
            while (true) {
                events.add(new Event(channel, ticket, message, ""));
                message = channel.receive();
            }
        } catch (Failure e) {
            events.add(new Event(channel, ticket, null, channel.describeLoss(e)));
        } finally {
            channels.remove(channel);
            channel.close();
        }
    }

    private boolean isOver(long start, Duration limit) {
        return freezes.watchedNanos() - start > limit.toNanos();
    }
}
