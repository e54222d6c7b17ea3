package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jperftest.cli.Cli;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.recipes.mcast.MulticastGroups;
import org.jperftest.recipes.mcast.SegmentFile;
import org.jperftest.testing.Outcome;
import org.jperftest.toolkit.Jperftest;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.SendRequests;
import org.jperftest.verbs.Transport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("rxe")
class McastTest {
    private static final List<String> GROUPS =
            IntStream.rangeClosed(1, 8).mapToObj(n -> "239.7.0." + n).toList();
    private static final String GROUP = GROUPS.getFirst();

    @TempDir Path folder;

    @Test
    void eightGroupsOnOneQueuePairReachTwoReceivers() throws IOException {
        String all = "-C 20 -m " + String.join(" -m ", GROUPS);
        Path json = folder.resolve("counts.json");
        var receivers = List.of(joined(all), joined(all + " --json " + json));
        assertThat(
                        Program.of("rdma", "resource", "show", "qp", "type", "UD")
                                .run()
                                .expect(0)
                                .out()
                                .lines())
                .hasSize(2);

        mcast(all + " -s -S 300 --settle 0").expect(0);

        for (var receiver : receivers) {
            String table = receiver.join().expect(0).out();
            assertThat(receiver.join().err())
                    .contains("passed: 160 messages", "every byte compared");
            // Each payload depends on its group, so one under the wrong group would be corrupt.
            GROUPS.forEach(group -> assertThat(table).containsPattern(row(group, 20, 0)));
        }
        assertThat(Files.readString(json))
                .containsIgnoringWhitespaces(
                        "\"received\" : 20", "\"bytes\" : 6000", "\"software\" : true");
    }

    @Test
    void eachGroupTravelsFromItsSegmentToItsSegmentOnBothReceivers() {
        var receivers = List.of(joined(withSegments("a")), joined(withSegments("b")));
        var sender = joined(withSegments("source") + " -s --settle 0");

        for (String round : List.of("first of ", "the second of ")) {
            for (String group : GROUPS) {
                try (var segment = SegmentFile.forWriting(folder.resolve("source" + group))) {
                    segment.publish(
                            MemorySegment.ofArray(
                                    (round + group).getBytes(StandardCharsets.UTF_8)));
                }
            }
            for (String group : GROUPS) {
                Lab.await(
                        round + group,
                        () ->
                                newest("a" + group).equals(round + group)
                                        && newest("b" + group).equals(round + group));
            }
        }

        sender.join().expect(0);
        receivers.forEach(
                receiver ->
                        GROUPS.forEach(
                                group ->
                                        assertThat(receiver.join().expect(0).out())
                                                .containsPattern(row(group, 2, 0))));
    }

    @Test
    void stockMckeyReceivesFromOurs() {
        try (var mckey =
                Program.of("stdbuf", "-oL", "mckey", "-m", GROUP, "-b", Lab.address())
                        .start()
                        .awaitOutput("joined dgid")) {
            mcast("-s --settle 0 -m " + GROUP).expect(0);
            assertThat(mckey.await().expect(0).out()).contains("data transfers complete");
        }
    }

    @Test
    void oursReceivesFromStockMckey() {
        var receiver = joined("-C 10 -S 100 -m " + GROUP);
        Program.of("mckey", "-s", "-C", 2000, "-m", GROUP, "-b", Lab.address()).run().expect(0);
        Outcome outcome = receiver.join().expect(0);
        assertThat(outcome.out()).containsPattern(GROUP + " +[1-9]\\d+ ");
        assertThat(outcome.err()).contains("no sequence check", "Not validated");
    }

    @Test
    void aLostTailIsAFigureAndASilentGroupAFailureWhileAnotherStaysBusy() {
        List<String> names = GROUPS.subList(0, 3);
        var groups = names.stream().map(InetAddress::ofLiteral).toList();
        try (var sender =
                MulticastGroups.join(
                        InetAddress.ofLiteral(Lab.address()), groups, Lab.DEADLINE, null)) {
            var receiver = joined("-C 5 --timeout 3 -m " + String.join(" -m ", names));
            sender.send(0, MemorySegment.NULL);
            sender.send(0, MemorySegment.ofArray(new byte[4096]));
            Lab.await(
                    "the receiver to give up",
                    () -> {
                        sender.send(1, MemorySegment.NULL);
                        return receiver.isDone();
                    });

            Outcome outcome = receiver.join().expect(1);
            assertThat(outcome.out()).containsPattern(row(GROUP, 2, 3));
            assertThat(outcome.err())
                    .contains(
                            "no new message for 3 s", "Nothing arrived for " + names.get(2) + ".");
        }
    }

    @Test
    void aRunThatBreaksOffKeepsItsCounts() throws IOException {
        Path json = folder.resolve("counts.json");
        var receiver = joined("-C 50 -S 100 -m " + GROUP + " --json " + json);
        mcast("-s --settle 0 -C 3 -m " + GROUP).expect(0);
        mcast("-s --settle 0 -C 1 -S 101 -m " + GROUP).expect(0);

        Outcome outcome = receiver.join().expect(1);
        assertThat(outcome.out()).containsPattern(GROUP + " +4 ");
        assertThat(outcome.err()).contains("-S allows 100");
        assertThat(Files.readString(json)).contains("\"passed\": false", "\"received\": 4");
        assertThat(mcast("-S 0 -D 60 -m " + GROUP).expect(0).err()).contains("-S 0 only joins");
    }

    @Test
    void damageOutranksTheBreakOffThatFollowsIt() throws IOException {
        Path json = folder.resolve("counts.json");
        var receiver = joined("-C 50 -S 100 -m " + GROUP + " --json " + json);
        sendZerosAsATestMessage();
        mcast("-s --settle 0 -C 1 -S 101 -m " + GROUP).expect(0);

        assertThat(receiver.join().expect(3).err()).contains("-S allows 100");
        assertThat(Files.readString(json)).contains("\"passed\": false", "\"corrupt\": 1");
    }

    private static void sendZerosAsATestMessage() {
        InetAddress group = InetAddress.ofLiteral(GROUP);
        try (var owned = new CloseStack()) {
            var endpoint =
                    owned.push(
                            Devices.rdmaCm()
                                    .openMulticast(
                                            InetAddress.ofLiteral(Lab.address()),
                                            group,
                                            Lab.DEADLINE));
            Device device = owned.push(endpoint.openDevice());
            owned.push(endpoint); // Again, since its queue pair must go before the device.
            CompletionQueue completions = device.createCompletionQueue(2);
            SendRequests send =
                    endpoint.createQueuePair(
                                    device,
                                    QueuePairSpec.of(Transport.UD, completions, completions, 1, 1))
                            .newSendRequests(1);
            send.opcode(0, Opcode.SEND_WITH_IMMEDIATE);
            send.flags(0, true, false);
            send.buffer(0, device.allocate(100, Set.of()), 0, 100);
            send.destination(0, endpoint.join(group, Lab.DEADLINE).destination());
            send.immediate(0, 0xc000_0000); // The first test message of a jperftest sender.
            send.post(0, 1);
            Lab.await("the send", () -> completions.poll() > 0);
        }
    }

    @Test
    void twoMembersExchangeMessagesAndDoNotHearThemselves() {
        var heard = new ArrayList<String>();
        var bind = InetAddress.ofLiteral(Lab.address());
        var groups = List.of(InetAddress.ofLiteral(GROUP));
        try (var a =
                        MulticastGroups.join(
                                bind,
                                groups,
                                Lab.DEADLINE,
                                (_, payload) -> heard.add("a heard " + payload.byteSize()));
                var b =
                        MulticastGroups.join(
                                bind,
                                groups,
                                Lab.DEADLINE,
                                (_, payload) -> heard.add("b heard " + payload.byteSize()))) {
            a.send(0, MemorySegment.ofArray(new byte[1]));
            Lab.await("the first message", () -> b.poll() > 0);
            b.send(0, MemorySegment.ofArray(new byte[2]));
            Lab.await("the answer", () -> a.poll() > 0);
            assertThat(heard).containsExactly("b heard 1", "a heard 2");
        }
    }

    @Test
    void aPacedSenderWrapsItsQueueAndStopsOnTime() {
        assertThat(mcast("-s --settle 0 -C 150 -m " + GROUP).expect(0).out())
                .containsPattern(GROUP + " +150 ");
        assertThat(mcast("-s --settle 0 -D 1 --rate 0.1 -m " + GROUP).expect(0).out())
                .containsPattern(GROUP + " +1 ");
    }

    @Test
    void whatTheDeviceCannotDoIsExplained() {
        assertThat(mcast("-s -S 4097 -m " + GROUP).expect(1).err())
                .contains("past the MTU of rxe0");
        assertThat(Lab.run("mcast", "-b", "2001:db8::1", "-m", "ff0e::7").expect(1).err())
                .contains("IPv6");
    }

    private String withSegments(String prefix) {
        return GROUPS.stream()
                .map(
                        group ->
                                " -m "
                                        + group
                                        + " --segment "
                                        + group
                                        + "="
                                        + folder.resolve(prefix + group))
                .reduce("-C 2", String::concat);
    }

    private String newest(String name) {
        byte[] bytes = new byte[SegmentFile.CAPACITY];
        try (var segment = SegmentFile.forReading(folder.resolve(name))) {
            return new String(
                    bytes,
                    0,
                    Math.max(0, segment.readNewer(MemorySegment.ofArray(bytes))),
                    StandardCharsets.UTF_8);
        }
    }

    /** One sender, and nothing duplicated, reordered or corrupt. */
    private static String row(String group, int received, int lost) {
        return "%s +%d +\\S+ +\\S+ +1 +%d +0 +0 +0\n".formatted(group, received, lost);
    }

    private static Outcome mcast(String arguments) {
        return Lab.run("mcast", words(arguments));
    }

    /** Starts the command, and returns once it has joined its groups. */
    private static CompletableFuture<Outcome> joined(String arguments) {
        var out = new StringWriter();
        var err = new StringWriter();
        var outcome =
                CompletableFuture.supplyAsync(
                        () ->
                                new Outcome(
                                        Cli.run(
                                                Jperftest.command("mcast"),
                                                new PrintWriter(out),
                                                new PrintWriter(err),
                                                words(arguments)),
                                        out.toString(),
                                        err.toString()),
                        task -> Thread.ofPlatform().daemon().start(task));
        Lab.await("the join", () -> outcome.isDone() || err.toString().contains("Joined"));
        assertThat(err.toString()).contains("Joined");
        return outcome;
    }

    private static String[] words(String arguments) {
        return ("--timeout 60 -b " + Lab.address() + " " + arguments).split(" ", -1);
    }
}
