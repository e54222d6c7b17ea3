package org.jperftest.session;

import static java.util.stream.Collectors.toMap;

import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jperftest.engine.Endpoint;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;
import org.jperftest.verbs.AsyncEvent;
import org.jperftest.verbs.Device;
import org.jspecify.annotations.Nullable;

/** The asynchronous events that concern one test, as the cause of its failure or as notices. */
final class DeviceEvents {
    /** These explain any broken run. The others may be its consequence, or a coincidence. */
    private static final Set<AsyncEvent.Kind> CAUSES =
            EnumSet.of(
                    AsyncEvent.Kind.DEVICE_FATAL,
                    AsyncEvent.Kind.PORT_ERR,
                    AsyncEvent.Kind.CQ_ERR,
                    AsyncEvent.Kind.SRQ_ERR);

    private static final Set<Problem.Kind> SYMPTOMS =
            EnumSet.of(Problem.Kind.DEVICE, Problem.Kind.STALL, Problem.Kind.PEER_LOST);

    private final Supplier<List<AsyncEvent>> since;
    private final int port;
    private final Set<AsyncEvent> named = new HashSet<>();
    private @Nullable Endpoint endpoint;

    DeviceEvents(Device device, int port) {
        this.port = port;
        since = device.watchAsyncEvents();
    }

    void watch(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    /**
     * The failure with the event that caused it in front; empty if none did, or it is named
     * already.
     */
    Optional<Failure> explain(Failure symptom) {
        if (!named.isEmpty() || !SYMPTOMS.contains(symptom.problem().kind())) {
            return Optional.empty();
        }
        Optional<AsyncEvent> cause =
                own().filter(event -> CAUSES.contains(event.kind())).findFirst();
        cause.ifPresent(named::add);
        return cause.map(
                event ->
                        Failure.of(
                                Problem.Kind.DEVICE,
                                event.cause() + " " + symptom.problem().cause(),
                                event.remedy()));
    }

    /**
     * On the events that no failure has named. Of a run that held, only a port's going down
     * matters.
     */
    List<String> notices(boolean broken) {
        return own()
                .filter(
                        event ->
                                !named.contains(event)
                                        && (broken || event.kind() == AsyncEvent.Kind.PORT_ERR))
                // One of each kind is enough, however many queue pairs had it.
                .collect(
                        toMap(
                                AsyncEvent::kind,
                                AsyncEvent::cause,
                                (first, _) -> first,
                                LinkedHashMap::new))
                .values()
                .stream()
                .map(cause -> "The device reported during the run: " + cause)
                .toList();
    }

    /** A node's tests share a device, and a device its ports. */
    private Stream<AsyncEvent> own() {
        return since.get().stream()
                .filter(event -> event.port() == 0 || event.port() == port)
                .filter(event -> event.queuePair() == 0 || isOwn(event.queuePair()));
    }

    private boolean isOwn(int queuePair) {
        return endpoint != null
                && endpoint.qps().stream().anyMatch(qp -> qp.queuePair().number() == queuePair);
    }
}
