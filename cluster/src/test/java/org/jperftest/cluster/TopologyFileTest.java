package org.jperftest.cluster;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jperftest.cluster.SimulatedFabric.named;
import static org.jperftest.cluster.SwitchesTest.text;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jperftest.cluster.launch.OwnSwitches;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.topology.Ibnetdiscover;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the real ibnetdiscover printed of the fabric in flawed.net, in both forms. */
class TopologyFileTest {
    private static final List<String> FLAWS =
            List.of(
                    "SUSPECT leaf2 port 10, to spine1 port 4, trained narrow: 1xSDR, where its like"
                            + " have 4xSDR.",
                    "SUSPECT leaf3 has 3 uplinks, where its like have 4. It has no link on port 12,"
                            + " where they have one.",
                    "SUSPECT leaf5 port 2, to node10 mlx5_0, trained narrow: 1xSDR, where its like"
                            + " have 4xSDR.",
                    "SUSPECT leaf3 port 2 has node6 mlx5_1, of rail 1, where 3 of its 4 nodes are"
                            + " on rail 0.",
                    "SUSPECT leaf4 port 2 has node6 mlx5_0, of rail 0, where 3 of its 4 nodes are"
                            + " on rail 1.");

    @TempDir Path folder;

    private static String sample(String name) throws IOException {
        try (var in = TopologyFileTest.class.getResourceAsStream(name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    private Path saved(String text) throws IOException {
        return Files.writeString(folder.resolve("fabric.txt"), text);
    }

    private static Outcome dryRun(Path file, String... more) {
        return Outcome.of(
                new ClusterCommand(),
                Stream.concat(
                                Stream.of("--topology", file.toString(), "--dry-run"),
                                Stream.of(more))
                        .toArray(String[]::new));
    }

    private static List<String> flaws(Outcome outcome) {
        return outcome.out()
                .lines()
                .filter(line -> line.startsWith("SUSPECT"))
                .map(line -> line.replaceFirst(" \\(GUID \\w+\\)", ""))
                .toList();
    }

    /** These nodes of the file, from 1, with its GUIDs. */
    private static SimulatedFabric fabric(int... nodes) {
        var fabric = new SimulatedFabric(nodes.length, 2, 1);
        for (int node = 0; node < nodes.length; node++) {
            for (int rail = 0; rail < 2; rail++) {
                int own = node;
                int position = 2 * rail;
                fabric.port(each -> each == own, rail, port -> port.at(nodes[own], position));
            }
        }
        return fabric.names(node -> "node" + nodes[node]);
    }

    @ParameterizedTest
    @ValueSource(strings = {"flawed.txt", "flawed-ports.txt"})
    void aDryRunNamesEachFlawWithItsSwitchAndPortAndPlansTheRounds(String name) throws IOException {
        Outcome outcome = dryRun(saved(sample(name))).expect(4);
        assertThat(flaws(outcome)).containsExactlyInAnyOrderElementsOf(FLAWS);
        assertThat(outcome.out())
                .contains(
                        "8 switches (6 leaves), 25 adapter ports and 23 links between switches",
                        "13 nodes of up to 2 ports",
                        "Plan: 13 rounds in 52 steps, and 3 steps with every uplink loaded. That"
                                + " measures for 55.0 s");
    }

    @ParameterizedTest
    @ValueSource(strings = {"flawed.txt", "flawed-ports.txt"})
    void aFileAsUsersSaveItGivesTheSame(String name) throws IOException {
        String text =
                "[root@ufm ~]# ibnetdiscover\nibwarn: [17] mad_rpc: _do_madrpc failed\n"
                        + sample(name)
                        + "[root@ufm ~]# ";
        for (byte[] bytes :
                List.of(
                        ("\uFEFF" + text).getBytes(UTF_8),
                        text.replace("\n", "\r\n").getBytes(UTF_16),
                        text.replace("\t", "    ").getBytes(UTF_8))) {
            assertThat(flaws(dryRun(Files.write(folder.resolve("saved"), bytes))))
                    .containsExactlyInAnyOrderElementsOf(FLAWS);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"flawed.txt", "flawed-ports.txt"})
    void aFileThatIsCutAnywhereSaysSo(String name) throws IOException {
        String text = sample(name);
        for (int end = 300; end < text.length() - 60; end += 97) {
            Path file = saved(text.substring(0, end));
            assertThatThrownBy(() -> Ibnetdiscover.read(file), "cut at %d", end)
                    .hasMessageContaining("cut short");
        }
    }

    @Test
    void whatIsNoSuchFileIsRefused() throws IOException {
        assertThat(dryRun(saved("SwitchName=leaf1 Nodes=node[1-4]\n")).expect(2).err())
                .contains("is not the output of ibnetdiscover");
        assertThat(dryRun(folder.resolve("none")).expect(2).err()).contains("does not exist");
        assertThat(dryRun(folder).expect(2).err()).contains("cannot be read");
        assertThat(
                        Outcome.of(
                                        new ClusterCommand(),
                                        "--local",
                                        "2",
                                        "--topology",
                                        saved("").toString())
                                .expect(2)
                                .err())
                .contains("is not the output");
    }

    @Test
    void aSlowLinkIsToldFromANarrowOneAndAnOlderLeafFromBoth() throws IOException {
        String sound = sample("flawed.txt").replaceAll("[14]xSDR", "4xHDR");
        assertThat(
                        flaws(
                                dryRun(
                                        saved(
                                                sample("flawed.txt")
                                                        .replace("4xSDR", "4xHDR")
                                                        .replace("1xSDR", "4xEDR")))))
                .contains(
                        "SUSPECT leaf2 port 10, to spine1 port 4, trained slow: 4xEDR, where its"
                                + " like have 4xHDR.");
        String older =
                Stream.of(sound.split("\n\n"))
                        .map(
                                record ->
                                        record.contains("# \"leaf6\" base")
                                                ? record.replace("HDR", "EDR")
                                                : record.replaceAll(
                                                        "(\"leaf6\" lid \\d+ 4x)HDR", "$1EDR"))
                        .collect(joining("\n\n"));
        assertThat(flaws(dryRun(saved(older)))).noneMatch(flaw -> flaw.contains("trained"));
    }

    @Test
    void switchesOfOneDescriptionGetTheirGuids() throws IOException {
        assertThat(
                        dryRun(
                                        saved(
                                                sample("flawed.txt")
                                                        .replaceAll(
                                                                "\"(leaf|spine)\\d\"",
                                                                "\"Quantum Mellanox"
                                                                        + " Technologies\"")))
                                .out())
                .containsPattern(
                        "SUSPECT Quantum Mellanox Technologies 0x\\p{XDigit}{16} has 3 uplinks");
    }

    @ParameterizedTest
    @ValueSource(strings = {"flawed.txt", "flawed-ports.txt"})
    void aRunFindsItsPortsByGuidAndHasTheFlawsAsSuspects(String name) throws IOException {
        Path file = saved(sample(name).replaceAll("node\\d+ mlx5_\\d", "localhost HCA-1"));
        ClusterResult result =
                fabric(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 99)
                        .slow(flow -> flow.from() == 11 && flow.rail() == 1, 0.5)
                        .run("--topology", file.toString());
        assertThat(named(result))
                .containsExactlyInAnyOrder(
                        "switch leaf2 slow null",
                        "switch leaf3 slow null",
                        "node node10 slow null",
                        "node node6 cabling null",
                        "node node12 slow sending");
        assertThat(text(result))
                .contains(
                        "PCI 0000:12:00.0, leaf6 port 4) is slow when sending",
                        "Not in it, and tested all the same: node99",
                        "Healthy: node[9,11,99]");
    }

    @Test
    void flawsElsewhereInTheFabricDoNotFailARun() throws IOException {
        ClusterResult result =
                fabric(9, 11, 12).run("--topology", saved(sample("flawed.txt")).toString());
        assertThat(result.passed()).isTrue();
        assertThat(result.notices()).anyMatch(notice -> notice.contains("leaf2; leaf3"));
    }

    @Test
    void aFileOfAnotherFabricSaysSo() throws IOException {
        Path file = saved(sample("flawed.txt"));
        assertThatThrownBy(() -> fabric(71, 72).run("--topology", file.toString()))
                .hasMessageContaining("is of another fabric");
    }

    @Test
    void uplinksThatAreAllSlowAreHeldToWhatTheFileSaysOfThem() throws IOException {
        ClusterResult result =
                fabric(1, 2, 3, 4, 9, 10, 11, 12)
                        .tree(new SimulatedTree(4).uplinks(2))
                        .run(
                                "--pattern",
                                "bisection",
                                "--topology",
                                saved(sample("flawed.txt").replace("1xSDR", "4xSDR")).toString());
        assertThat(named(result))
                .containsExactlyInAnyOrder(
                        "switch leaf1,leaf5 slow null", "switch leaf2,leaf6 slow null");
        assertThat(text(result)).contains("should carry by the file", "out, Gb/s");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "| spine.leaf2.node4 | switch.switch.node | spine/leaf2",
                "| ibcore[1-4].ib8.node4 | switch.switch.node | ibcore[1-4]/ib8",
                "| top..leaf2.node4 | switch.switch.switch.node | top/leaf2",
                "| block1.node4 | block.node | ''",
                "| node4 | node | ''",
                "| spine.leaf1.node1 | switch.switch.node | ''",
                "rack.7 | spine.leaf2.node4 | switch.switch.node | rack.7",
                "core[1,2],,leaf3 | node4 | node | core[1,2]/leaf3"
            })
    void aRankKnowsItsSwitchesFromItsFlagOrFromSlurm(
            String flag, String address, String pattern, String expected) {
        var environment =
                Map.of("SLURM_TOPOLOGY_ADDR", address, "SLURM_TOPOLOGY_ADDR_PATTERN", pattern);
        assertThat(
                        String.join(
                                "/",
                                OwnSwitches.of(flag, environment, List.of("node4.example.org"))))
                .isEqualTo(expected);
    }
}
