package org.jperftest.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jperftest.api.TestSpec;
import org.jperftest.engine.Affinity;
import org.jperftest.host.NumaNodes;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Given;
import org.jperftest.spec.Observer;
import org.jperftest.spec.Settings;
import org.jperftest.spec.Syntax;
import org.jperftest.spec.TestKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlacementTest {
    @ParameterizedTest
    @CsvSource({
        "warmup=0, 2, 1, 0",
        "warmup=0, 4, 1, 0",
        "warmup=0, 8, 1, 2",
        "warmup=0, 8, 2, 0",
        "warmup=0, 56, 1, 6",
        "threads=8, 56, 1, 2",
        "warmup=0, 56, 64, 0",
        "compare-threads=3, 2, 1, 3"
    })
    void comparesBodiesOnlyOnCoresThatAreSpare(String flag, int processors, int ends, int threads) {
        assertThat(
                        Placement.withSpareCores(
                                        Given.settings(TestKind.WRITE_BW, flag), processors, ends)
                                .get(Flags.COMPARE_THREADS))
                .isEqualTo(threads);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    warmup=0          | 1 | 0-7     | [2, 3, 6, 7] | 0
                    warmup=0          | 1 | 1-3     | [2, 3]       | 0
                    warmup=0          | 1 | 2-3     | []           | 0
                    warmup=0          | 1 | 0-1     | []           | 1
                    warmup=0          | 2 | 0-7     | []           | 1
                    warmup=0          |   | 0-7     | []           | 0
                    threads=5         | 1 | 0-7     | []           | 1
                    disable_numa=true | 1 | 0-7     | []           | 0
                    numa_node=0       | 1 | 1-7     | [1, 4, 5]    | 0
                    pin_cores=1,6     | 1 | 0-7     | [1, 6]       | 0
                    cpus=4            | 1 | 0-7     | [0, 1, 4, 5] | 0
                    """)
    void keepsToTheAdaptersNodeWithinOutsidePinning(
            String flag,
            Integer adapter,
            String allowed,
            String expected,
            int noticeCount,
            @TempDir Path sysfs)
            throws IOException {
        List<String> lists = List.of("0-1,4-5", "2-3,6-7", "");
        for (int node = 0; node < lists.size(); node++) {
            Files.writeString(
                    Files.createDirectories(sysfs.resolve("devices/system/node/node" + node))
                            .resolve("cpulist"),
                    lists.get(node) + "\n");
        }
        Files.writeString(sysfs.resolve("devices/system/node/online"), "0-2\n");
        var notices = new ArrayList<String>();
        String[] parts = flag.split("=", 2);
        assertThat(
                        Placement.choose(
                                        Settings.parse(
                                                TestKind.SEND_BW, Map.of(parts[0], parts[1])),
                                        adapter,
                                        NumaNodes.cpuLists(sysfs),
                                        () -> Syntax.CPUS.parse(allowed),
                                        notices::add)
                                .toString())
                .isEqualTo(expected);
        assertThat(notices).hasSize(noticeCount);
    }

    @Test
    void aNodeThatIsOutOfReachIsRefused() {
        assertThatThrownBy(
                        () ->
                                Placement.choose(
                                        Settings.parse(TestKind.SEND_BW, Map.of("numa_node", "1")),
                                        0,
                                        Map.of(0, "0", 1, "1"),
                                        () -> List.of(0),
                                        _ -> {}))
                .hasMessageContaining("NUMA node 1");
    }

    @Test
    void theThreadIsConfinedForTheTestAndNoLonger() {
        List<Integer> before = Affinity.allowed();
        List<Integer> one = List.of(before.getLast());
        var during = new ArrayList<Integer>();
        try (var node = org.jperftest.api.Node.open("shm0")) {
            node.loopback(
                            TestSpec.readBandwidth()
                                    .size(8)
                                    .iterations(5)
                                    .warmup(Duration.ZERO)
                                    .cores(one),
                            new Observer() {
                                @Override
                                public void starting(int messageBytes) {
                                    during.addAll(Affinity.allowed());
                                }
                            })
                    .requirePassed();
        }
        assertThat(during).isEqualTo(one);
        assertThat(Affinity.allowed()).isEqualTo(before);
    }
}
