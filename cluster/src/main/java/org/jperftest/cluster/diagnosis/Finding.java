package org.jperftest.cluster.diagnosis;

import java.util.List;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.result.Suspect;
import org.jspecify.annotations.Nullable;

/**
 * One symptom that one test showed on one rail.
 *
 * @param example a test that shows it, for the user to repeat
 */
public record Finding(
        Suspect.Kind kind,
        List<Integer> nodes,
        Suspect.Symptom symptom,
        Suspect.@Nullable Way direction,
        String evidence,
        Flow example) {}
