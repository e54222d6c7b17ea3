package org.jperftest.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.testing.Adapters.MLX5_GIDS;

import java.net.InetAddress;
import java.util.List;
import org.jperftest.verbs.GidEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GidRankingTest {
    @ParameterizedTest
    @CsvSource({
        "192.0.2.1, 5",
        "198.51.100.1, 11",
        "2001:db8::1, 7",
        "fe80::1, 1",
        "203.0.113.9, 5",
        "2001:db8:9::9, 7",
        "127.0.0.1, 5",
        "127.0.0.2, 5",
        "::1, 5"
    })
    void choosesTheV2EntryOfTheAddressOrElseOfItsFamily(String local, int index) {
        assertThat(best(MLX5_GIDS, local)).isEqualTo(index);
        assertThat(best(MLX5_GIDS.reversed(), local)).isEqualTo(index);
    }

    @Test
    void theFamilyOutranksTheVersion() {
        assertThat(best(only(1, 4, 7), "192.0.2.1")).isEqualTo(4);
    }

    @Test
    void aRoutableEntryOutranksALinkLocalOne() {
        assertThat(best(only(0, 1, 6), "2001:db8:9::9")).isEqualTo(6);
    }

    @Test
    void loopbackAvoidsLinkLocalEntriesWhicheverFamilyThePortHas() {
        assertThat(best(only(0, 1, 4, 5), "::1")).isEqualTo(5);
        assertThat(best(only(0, 1, 6, 7), "127.0.0.1")).isEqualTo(7);
    }

    @Test
    void anEmptyTableGivesNothing() {
        assertThat(GidRanking.best(List.of(), InetAddress.getLoopbackAddress())).isEmpty();
    }

    private static List<GidEntry> only(Integer... indexes) {
        return MLX5_GIDS.stream().filter(gid -> List.of(indexes).contains(gid.index())).toList();
    }

    private static int best(List<GidEntry> table, String local) {
        return GidRanking.best(table, InetAddress.ofLiteral(local)).orElseThrow().index();
    }
}
