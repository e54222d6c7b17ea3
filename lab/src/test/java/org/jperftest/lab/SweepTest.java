package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** sweep over the real tools. */
class SweepTest {
    @TempDir Path out;

    private Program sweep(String line) {
        return Program.jperftest("sweep", List.of(line.split(" ")), "--warmup", 0, "--out", out);
    }

    @Test
    @Tag("simnic")
    @Tag("rxe")
    void ranksTheCombinationsOfASweepAgainstServe() {
        int port = Ports.free();
        // Each run starts two JVMs, which is slow in the guest.
        String mtus = Lab.inGuest() ? "1024" : "1024,4096";
        try (var serve = Program.jperftest("serve", "-p", port, "--bind", Lab.address()).start()) {
            serve.awaitListening(port);
            String line =
                    "send-bw --vary mtu=%s --repeat 1 -s 4096 -n 50 --warmup 0 --timeout 60 -p %d %s --out %s"
                            .formatted(mtus, port, Lab.address(), out);
            assertThat(Lab.run("sweep", line.split(" ")).expect(0).out())
                    .contains("Ranked by bandwidth at 4096 bytes, on a software device", "mtu=1024")
                    .contains(mtus.split(",", -1))
                    .doesNotContain("Refused", "Adjusted");
        }
        assertThat(out.resolve("mtu=1024/run-1.json")).content().contains(Lab.device());
    }

    @Test
    @Tag("simnic")
    void stopsAtOnceIfNoServerListens() {
        assertThat(
                        sweep(
                                        "send-bw --vary mtu=1024,4096 --timeout 1 127.0.0.1 -p "
                                                + Ports.free())
                                .run()
                                .expect(1)
                                .err())
                .contains("Cannot connect", "jperftest serve")
                .doesNotContain("[1/10]");
    }

    @Test
    @Tag("simnic")
    void listsADeviceThatEitherEndLacksAndGoesOn() {
        assertThat(
                        sweep(
                                        "read-lat --vary ib-dev=simnic0,absent0 --vary"
                                                + " remote-ib-dev=simnic0,absent1 --repeat 1"
                                                + " --loopback")
                                .run()
                                .expect(0)
                                .out())
                .containsPattern("1 +ib-dev=simnic0 remote-ib-dev=simnic0")
                .containsPattern("Refused  ib-dev=absent0 remote-ib-dev=simnic0: .*absent0")
                .containsPattern("Refused  ib-dev=simnic0 remote-ib-dev=absent1: .*absent1");
    }

    @Test
    @Tag("simnic")
    void damageIsListedAndKeptForCompareToSee() {
        // simnic harms only messages of 256 bytes or more.
        assertThat(
                        sweep("send-bw --vary size=64,4096 --repeat 1 --loopback")
                                .env("SIMNIC_FAULT", "drop:100")
                                .run()
                                .expect(3)
                                .out())
                .containsPattern("1 +size=64")
                .contains("DAMAGED  size=4096");
        Lab.run("compare", out.toString(), out.toString()).expect(3);
    }

    @Test
    @Tag("simnic")
    void aStallIsNoRefusal() {
        // The 50th request takes 3 s, so only the longer run stalls.
        assertThat(
                        sweep("send-lat --vary iters=10,60 --repeat 1 --timeout 2 --loopback")
                                .env("SIMNIC_SPIKE", "50:3000000000")
                                .run()
                                .expect(1)
                                .out())
                .contains("Broke off  iters=60");
        assertThat(Lab.run("report", "" + out, "--out", out + "/page.html").expect(1).err())
                .contains("1 run failed", "iters=60/run-1.error")
                .doesNotContain("none failed");
    }

    @Test
    @Tag("simnic")
    void twoAdaptersStepInLockstepAndThePageNamesTheFaster() {
        sweep("write-bw --vary ib-dev+remote-ib-dev=simnic0,simnic1 --repeat 1 -n 100 --loopback")
                .env("SIMNIC_DEVICES", 2)
                .env("SIMNIC_GBPS", "0.1,1")
                .run()
                .expect(0);

        assertThat(out.toFile().list((_, name) -> name.contains("=")))
                .containsExactlyInAnyOrder(
                        "ib-dev=simnic0,remote-ib-dev=simnic0",
                        "ib-dev=simnic1,remote-ib-dev=simnic1");
        assertThat(Lab.run("report", "" + out, "--out", out + "/page.html").expect(0).err())
                .contains("Best bandwidth: ib-dev=simnic1");
    }

    @Test
    @Tag("simnic")
    void repeatsOneCommandAndKeepsARunThatMissedItsLimit() {
        for (int time = 0; time < 2; time++) {
            assertThat(
                            sweep("write-bw --repeat 2 -n 100 -w 1000000000 --loopback")
                                    .run()
                                    .expect(4)
                                    .out())
                    .containsPattern("1 +as given +2 ");
        }
    }

    @Test
    @Tag("simnic")
    void anInterruptedSweepLeavesNoProcessAndResumes() throws IOException {
        String line =
                "write-bw --vary tx-depth=16,128 --repeat 2 -n 500 --pool-memory 4M -d shm0"
                        + " --loopback";
        Path first = out.resolve("tx-depth=16/run-1.json");
        try (var sweep = sweep(line).withoutSimnic().start()) {
            ProcessHandle handle = ProcessHandle.of(sweep.pid()).orElseThrow();
            sweep.awaitOutput("[1/4]");
            Lab.await("the next run", () -> handle.children().count() == 1);
            List<ProcessHandle> children = handle.children().toList();
            sweep.signal("INT");
            assertThat(sweep.await().expect(1).err()).contains("resume");
            Lab.await("the run to stop", () -> children.stream().noneMatch(ProcessHandle::isAlive));
        }
        String saved = Files.readString(first);
        assertThat(Lab.run("trend", "" + out).expect(1).out()).contains("1 sweep did not finish");
        var resumed = sweep(line).withoutSimnic().run().expect(0);
        assertThat(resumed.err()).contains("Resuming");
        assertThat(resumed.out())
                .containsPattern("tx-depth=16 +2 ")
                .containsPattern("tx-depth=128 +2 ")
                .contains("Adjusted  tx-depth=128: from 65536 bytes");
        assertThat(first).hasContent(saved);
    }
}
