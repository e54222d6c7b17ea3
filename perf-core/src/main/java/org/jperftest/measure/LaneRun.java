package org.jperftest.measure;

import java.util.List;
import org.jperftest.pool.Tally;

/** One lane's part in a run. */
interface LaneRun {
    /** Returns what this end checked: one tally per queue pair, or none. */
    List<Tally> run(Quota quota);
}
