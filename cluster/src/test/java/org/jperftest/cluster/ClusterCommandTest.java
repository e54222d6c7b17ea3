package org.jperftest.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jperftest.cluster.report.ClusterFile;
import org.jperftest.cluster.report.ClusterPage;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.testing.Outcome;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real ranks on shm0, as threads of this JVM. Its speed is no test's business. */
class ClusterCommandTest {
    private static final String BRIEF = " -n 200 -s 1K --warmup 0 --test write-bw";

    @TempDir Path folder;
    private final int port = Ports.free();

    private CompletableFuture<Outcome> rank(int rank, int ranks, String flags) {
        return Outcome.inBackground(
                new ClusterCommand(), line(rank, ranks, "--name n" + rank + " " + flags));
    }

    private String[] line(int rank, int ranks, String flags) {
        return "--rank %d --ranks %d --coordinator 127.0.0.1:%d --bind 127.0.0.1 %s"
                .formatted(rank, ranks, port, flags)
                .strip()
                .split(" +");
    }

    private CompletableFuture<Outcome> rankZero(int ranks, String flags) {
        return rank(0, ranks, "-d shm0 --out " + folder + " " + flags);
    }

    @Test
    void ranksStartInAnyOrderAndFollowRankZero() {
        var others = List.of(rank(2, 3, ""), rank(1, 3, "-s 1K"));
        Outcome zero = rankZero(3, BRIEF).join().expect(0);
        others.forEach(other -> assertThat(other.join().expect(0).out()).isEmpty());
        assertThat(zero.out())
                .contains(
                        "Inventory of 3 nodes: all alike",
                        "3 nodes, 3 of 3 shared memory ports (shm0), 6 of 6 directed pairs, bytes"
                                + " compared on each",
                        "Healthy: n[0-2]");
        assertThat(zero.err()).contains("Round 1 of 3 done, about");
        ClusterResult result = ClusterFile.read(folder);
        assertThat(result.pairs())
                .hasSize(6)
                .allMatch(
                        pair -> pair.validation().checked() == 200 && pair.gigabitsPerSecond() > 0);
        assertThat(result.otherTests()).isEmpty();
        assertThat(folder.resolve(ClusterPage.NAME)).content().contains("HeatMap");
    }

    @Test
    void nodesThatCannotTakePartAreNamedAndTheRestFinish() {
        var others =
                List.of(
                        rank(1, 6, ""),
                        rank(2, 6, "-d nosuch0"),
                        rank(3, 6, "-s 2K"),
                        rank(4, 6, "-d shm0,shm0"));
        Outcome zero = rankZero(6, BRIEF + " --join-timeout 3").join().expect(1);
        others.forEach(other -> other.join().expect(1));
        assertThat(SimulatedFabric.named(ClusterFile.read(folder)))
                .containsExactly(
                        "node n3 missing null",
                        "node rank5 missing null",
                        "node n2 unreachable null");
        assertThat(zero.out())
                .contains(
                        "was given --size 2K, and rank 0 was not",
                        "did not join within 3.0 s",
                        "n2 has no usable device",
                        "nosuch0",
                        "Healthy: n[0-1,4]",
                        "Suspect: n[2-3]\n");
    }

    @Test
    void ranksOfOneNameAreOneNodeAndShareOutItsPorts() {
        var others =
                Stream.of(1, 2, 3)
                        .map(
                                rank ->
                                        Outcome.inBackground(
                                                new ClusterCommand(),
                                                line(rank, 4, "--name n" + rank / 2)))
                        .toList();
        assertThat(rankZero(4, BRIEF + " --tolerance 99").join().expect(0).out())
                .contains("2 nodes, 2 of 2", "Healthy: n[0-1]");
        others.forEach(other -> other.join().expect(0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"-b", "-R", "-z", "-R --pattern incast"})
    void flagsThatPeopleGiveFromHabitWork(String flag) throws IOException {
        var others = List.of(rank(1, 3, ""), rank(2, 3, ""));
        Path junit = folder.resolve("junit.xml");
        assertThat(
                        rankZero(3, BRIEF + " --tolerance 99 --junit " + junit + " " + flag)
                                .join()
                                .expect(0)
                                .out())
                .contains("Healthy: n[0-2]")
                .doesNotContain("rdma_cm");
        others.forEach(other -> other.join().expect(0));
        assertThat(Files.readString(junit)).contains("tests=\"4\" failures=\"0\"", "name=\"n2\"");
        assertThat(ClusterFile.read(folder).pairs())
                .allMatch(pair -> pair.validation().checked() == (flag.equals("-b") ? 400 : 200));
    }

    @ParameterizedTest
    @ValueSource(strings = {"--test rping", "--pattern incast --target n9"})
    void anEarlierRunsFilesNeverPassForThisRuns(String mistake) throws IOException {
        Path junit = folder.resolve("junit.xml");
        List<Path> files =
                List.of(folder.resolve(ClusterFile.NAME), folder.resolve(ClusterPage.NAME), junit);
        for (Path file : files) {
            Files.writeString(file, "passed");
        }
        var other = rank(1, 2, "--join-timeout 2");
        rankZero(2, mistake + " --junit " + junit).join().expect(2);
        other.join();
        for (Path file : files) {
            assertThat(file).doesNotExist();
            assertThat(Path.of(file + ".previous")).hasContent("passed");
        }
    }

    @Test
    void twoJobsOnOnePortRefuseEachOther() throws IOException {
        var zero = rankZero(2, BRIEF + " --job a");
        assertThat(rank(1, 2, "--job b").join().expect(1).err())
                .contains("it is of job b with 2 ranks, and this port belongs to job a");
        assertThat(rank(1, 3, "--job a").join().expect(1).err()).contains("with 3 ranks");
        assertThat(rank(0, 2, "--job b").join().expect(1).err())
                .contains("Cannot listen on port " + port, "another job");
        try (var stranger = new Socket(InetAddress.getLoopbackAddress(), port)) {
            stranger.getOutputStream().write("GET / HTTP/1.0\r\n\r\n".getBytes(UTF_8));
        }
        rank(1, 2, "--job a").join().expect(0);
        assertThat(zero.join().expect(0).err()).contains("Refused a process on n1");
    }

    @Test
    void aMissedLimitIsExitFourOnEveryRank() {
        var other = rank(1, 2, "");
        assertThat(rankZero(2, BRIEF + " --min bandwidth=100000").join().expect(4).out())
                .contains("2 of 2 tests missed a limit", "Healthy: none");
        other.join().expect(4);
    }

    @Test
    void aRankWithoutRankZeroGivesUp() {
        assertThat(rank(1, 2, "--join-timeout 0.2").join().expect(1).err())
                .contains("n1 found no rank 0 at 127.0.0.1 port " + port);
    }

    @Test
    void allToAllOnTwoRailsWithAProbe() {
        var others = List.of(rank(1, 3, ""), rank(2, 3, ""));
        Outcome zero =
                rankZero(
                                3,
                                "-d shm0,shm0 --together --pattern all-to-all --probe read-lat -D"
                                        + " 0.2 -s 1K --warmup 0 --tolerance 99 --validate full")
                        .join()
                        .expect(0);
        others.forEach(other -> other.join().expect(0));
        ClusterResult result = ClusterFile.read(folder);
        assertThat(result.pairs()).hasSize(12);
        assertThat(result.loads()).hasSize(2).allMatch(load -> load.senders().size() == 3);
        assertThat(result.probes())
                .hasSize(2)
                .allMatch(
                        probe ->
                                probe.idleNanos().samples() > 0
                                        && probe.loadedNanos().samples() > 0);
        assertThat(zero.out()).contains("Jain's fairness index", "under load");
    }

    @Test
    void aMistakeThatOnlyRankZeroSeesEndsEveryRank() {
        var other = rank(1, 2, "");
        assertThat(rankZero(2, BRIEF + " --pattern incast --target n9").join().expect(2).err())
                .contains("No node is called n9", "n[0-1]");
        other.join().expect(2);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--local 1 | from 2 to 64",
                "--local 2 --rank 0 | starts every rank itself",
                "--local 2 --test rping | choose from send-bw",
                "--local 2 --test read-lat -q 2 | None of the chosen tests has --qp",
                "--local 2 -s x | --size cannot be 'x'",
                "--local 2 -c UD | cannot run on UD",
                "--local 2 --min speed=1 | --min cannot be",
                "--local 2 --test read-lat --min bandwidth=1 | does not measure bandwidth",
                "--local 2 -s 64,4K | one size at a time",
                "--local 2 --reversed | cluster has no --reversed",
                "--local 2 --pattern incast --burn-in 1h | has no rounds",
                "--local 2 -d mlx5_[ | -d cannot be",
                "--local 2 --json x | cluster has no --json",
                "--local 2 --target a | needs --pattern incast",
                "--local 2 --pattern incast --rounds 2 | has no rounds",
                "--local 2 --rounds 0 | at least 1",
                "--local 2 --paths 1 | from 2 to 256",
                "--local 2 --paths 4 --flow_label 7 | chooses the flow labels itself",
                "--local 2 --paths 4 --pattern incast | needs --pattern pairs",
                "--local 2 --pattern bisection --test read-lat | needs a bandwidth test",
                "--local 2 --pattern bisection -b | leave -b out",
                "--dry-run | add --topology FILE",
                "--local 2 --probe send-lat | fixed rate",
                "--local 2 --probe read-lat --test read-lat | needs a load",
                "--local 2 --tolerance 100 | --tolerance cannot be",
                "--local 2 -d a,,b | none may be empty",
                "--local 2 --name a;b | cannot be a node's name",
                "--local 2 --out /dev/null/x | Cannot make the folder",
                "--rank 0 --ranks 300 --coordinator 127.0.0.1 --pattern all-to-all | at most 256"
                        + " nodes"
            })
    void badUsageIsRefusedBeforeAnythingRuns(String line, String words) {
        assertThat(Outcome.of(new ClusterCommand(), line.split(" ")).expect(2).err())
                .contains(words);
    }
}
