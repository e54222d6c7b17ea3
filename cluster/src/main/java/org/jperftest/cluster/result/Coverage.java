package org.jperftest.cluster.result;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What was tested, out of what there is.
 *
 * @param portsTested those that sent and received; in an incast, those that did their part
 * @param pairs the directed pairs of ports, over all rails
 * @param pairsByteChecked those on which the messages' bodies were compared
 * @param bytesCheckedPercent the least share of its measured bytes that any of them compared
 * @param leafPairs the directed pairs of different leaves; absent without a topology
 * @param untested what was left out, each with the reason
 */
public record Coverage(
        long ports,
        long portsTested,
        long pairs,
        long pairsTested,
        long pairsByteChecked,
        @Nullable Double bytesCheckedPercent,
        @Nullable Long leafPairs,
        @Nullable Long leafPairsTested,
        List<String> untested) {}
