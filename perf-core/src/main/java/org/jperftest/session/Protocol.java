package org.jperftest.session;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jperftest.engine.Endpoint;
import org.jperftest.engine.RunPeer;
import org.jperftest.result.Failure;
import org.jperftest.result.Host;
import org.jperftest.result.Tally;
import org.jperftest.spec.Plan;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.jperftest.verbs.QueuePairAddress;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/**
 * All that one end says to the other, in the order of a {@link Session}'s steps. Each
 * implementation owns its channel and its messages, so nothing else asks whose peer it is.
 */
interface Protocol extends RunPeer, Resource {
    /**
     * What the peer has told of itself.
     *
     * @param host null if it does not say
     * @param mtu the largest that it offers
     * @param pageBytes the larger page size. A peer may touch this much from an advertised address
     */
    record Peer(@Nullable Host host, int mtu, int pageBytes) {}

    /** Both ends' queue pairs, in the same order. */
    record Addresses(List<QueuePairAddress> local, List<QueuePairAddress> remote) {}

    /** What the limits need from an end, besides the rows. Either part is null if it has none. */
    record Totals(LimitJudge.@Nullable WorstInterval worst, RowCounters.@Nullable Total port) {}

    /**
     * An end's last message: what only it knows, and the verdict depends on.
     *
     * @param missedLimit which of its limits were missed, in words
     * @param counters the change in its port's counters over the whole test
     */
    record Closing(boolean interrupted, @Nullable String missedLimit, Map<String, Long> counters) {
        public Closing {
            counters = new TreeMap<>(counters);
        }
    }

    Plan.PeerTraits traits();

    /**
     * Agrees on the test.
     *
     * @param own gives this end's flags for the kind of test that a client asks for, or for null if
     *     no client has said. It throws to refuse
     */
    Settings agree(Function<@Nullable TestKind, Settings> own, Notices notices);

    /** What makes this connection's stamps unlike any other's. It is the same on both ends. */
    long salt();

    /** Tells the peer of this end's host and port, and refuses a peer that cannot be reached. */
    Peer introduce(Settings test, Plan plan, LocalPath path, Host local, Notices notices);

    /** Returns the damage that the peer's warm-up met. */
    Tally tradeWarmupDamage(Tally mine);

    /** Creates the endpoint's queue pairs, and connects them: through {@code cm} under -R. */
    Addresses connect(Endpoint endpoint, LocalPath path, @Nullable CmConnector cm);

    /** The runs over the connected queue pairs. */
    Runs runs(Runs.Context context);

    /**
     * All that the peer has counted so far, up to half a second ago. Any thread may ask.
     *
     * @param fresh whether to ask it now, and wait briefly. For one thread only
     */
    Tally peerCounts(boolean fresh);

    /** After the runs: returns the peer's totals, or null if it tells none. */
    @Nullable Totals tradeTotals(Totals mine);

    /** Returns the peer's closing, or null if it has none. */
    @Nullable Closing tradeClosing(Closing mine);

    /**
     * Tells the peer why this end gives up, while the queue pairs still stand, and counts what a
     * broken run had checked.
     *
     * @return the failure to report here, which is the peer's if that came first
     */
    Failure abort(Throwable thrown);
}
