package org.jperftest.session;

import java.util.List;
import org.jperftest.measure.Endpoint;
import org.jperftest.measure.PollingThreads;
import org.jperftest.measure.Quota;
import org.jperftest.measure.Trial;
import org.jperftest.plan.Flags;
import org.jperftest.plan.Plan;

/** A connected end, ready to run: what both protocols work with. */
record ConnectedEnd(
        Plan plan,
        Endpoint endpoint,
        List<Integer> sizes,
        Environment environment,
        PollingThreads threads,
        Progress progress,
        Findings findings,
        Observer observer) {

    Trial prepare(int messageBytes, int peerSlots) {
        observer.starting(messageBytes);
        return new Trial(
                endpoint, messageBytes, peerSlots, environment.log(), environment.clock(), threads);
    }

    /** The runs behind one row, the measured one among its margins. */
    List<Quota> quotas() {
        if (!plan.isTimed()) {
            return List.of(Quota.count(plan.get(Flags.ITERATIONS), true));
        }
        Quota window = Quota.time(plan.window(), plan.ownPeer(), true);
        Quota margin = Quota.time(plan.get(Flags.MARGIN), plan.ownPeer(), false);
        return margin.nanos() == 0 ? List.of(window) : List.of(margin, window, margin);
    }
}
