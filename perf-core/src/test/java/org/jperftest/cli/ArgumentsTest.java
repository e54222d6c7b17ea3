package org.jperftest.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.jperftest.spec.TestKind.SEND_BW;
import static org.jperftest.spec.TestKind.WRITE_BW;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.regex.Pattern;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.TestKind;
import org.jperftest.testing.Outcome;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArgumentsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "-s4096 -n7",
                "--size=4k --iters 7",
                "--siz 0x1000 --it=07",
                "-FNs 4K -Fn7",
                "-s 1G -n 9 -F -F -s 4k -n 7"
            })
    void flagsAreWrittenAsGetoptTakesThem(String flags) {
        assertThat(Tool.rows(Tool.loopback(SEND_BW, flags).expect(0)).getFirst())
                .startsWith(4096.0, 7.0);
    }

    @Test
    void aPrefixThatNamesOneOfPerftestsFlagsStillDoes() {
        List<Flag<?>> stock =
                Flags.all().stream().filter(flag -> !flag.is(Flag.Trait.OURS)).toList();
        for (Flag<?> flag : stock) {
            for (int length = 3; length <= flag.toString().length(); length++) {
                String prefix = flag.toString().substring(0, length);
                // A whole name of ours, such as --bind, is itself.
                if (Flags.named(prefix.substring(2)) == null
                        && !"--version --help".contains(prefix)
                        && stock.stream()
                                        .filter(
                                                other ->
                                                        other.names().stream()
                                                                .anyMatch(
                                                                        name ->
                                                                                name.startsWith(
                                                                                        prefix)))
                                        .count()
                                == 1) {
                    assertThat(StockFlags.spellOut(prefix)).isEqualTo(flag.toString());
                }
            }
        }
        assertThat(
                        Tool.loopback(SEND_BW, "-n 9 --report_gbit --recv 2 --valid=full")
                                .expect(0)
                                .out())
                .contains("Gb/sec", "Recv Post List  : 2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "localhost -n 7 -s 8",
                "-n 7 127.0.0.1 -s 8",
                "-n 7 -s 8 -- 127.0.0.1",
                "-n 7 -s 8 ::1",
                "[::1] -n 7 -s 8"
            })
    void theHostStandsAnywhereAndMayBeIpv6(String flags) {
        boolean ipv6 = flags.contains("::");
        assumeTrue(
                !ipv6
                        || catchThrowable(
                                        () ->
                                                new ServerSocket(0, 1, InetAddress.ofLiteral("::1"))
                                                        .close())
                                == null,
                "this host has no ::1");
        String port = "-p " + Ports.free() + " ";
        var server = Tool.start(WRITE_BW, port + "--bind " + (ipv6 ? "::1" : "127.0.0.1"));
        assertThat(Tool.rows(Tool.run(WRITE_BW, port + flags).expect(0)).getFirst())
                .startsWith(8.0, 7.0);
        server.join().expect(0);
    }

    @Test
    void everyOtherFlagOfPerftestIsRefusedByName() {
        for (String flag : String.join(" ", StockFlags.BY_PURPOSE.values()).split(" +", -1)) {
            assertThat(Tool.loopback(WRITE_BW, flag + " 1").expect(2).err())
                    .startsWith("Error: jperftest does not have " + flag + ",");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    --loopback --use_rocm=0     | does not have --use_rocm,
                    --loopback --cuda_mem_type=1 | does not have --cuda_mem_type,
                    --loopback --use_cuda=first | a GPU's number, or auto
                    --loopback --use_cuda=-1    | a GPU's number, or auto
                    --loopback --use_cuda_bus_id=5d | a PCI address such as
                    --loopback --use_cuda_dmabuf | --use_cuda_dmabuf needs --use_cuda
                    --loopback --use_cuda=0 --use_cuda_pcie_mapping | needs --use_cuda_dmabuf
                    --loopback --use_cuda=0 --odp | --use_cuda cannot go with --odp
                    --loopback --use_cuda=0 -s 64 -I 64 | cannot be posted inline
                    --loopback --use_cuda=0 -a -I 2 | cannot be posted inline
                    --loopback --use_cuda=0 --sge 2 | cannot reach a GPU's memory
                    --loopback --dualp          | does not have --dualport,
                    --loopback -Fg              | does not have -g,
                    --loopback -c XRC           | does not have -c XRC
                    --loopback --connection=DC  | does not have -c DC
                    --loopback -c TCP           | one of [RC, UC, UD]
                    --loopback --sizes 4        | Unknown option
                    --loopback --re             | --re could mean --reversed or
                    --loopback -s               | Missing required parameter for option '--size'
                    --loopback -n -5            | --iters cannot be '-5'
                    --loopback -s 2G            | --size cannot be '2G'
                    --loopback --all=no         | --all
                    --loopback -o 4             | send-bw has no --outs
                    --loopback -a -D 1          | -a cannot go with -D
                    --loopback 127.0.0.1        | Only one of HOST
                    --server --loopback         | Only one of HOST
                    127.0.0.1 localhost         | 'localhost'
                    127.0.0.1 --bind 127.0.0.1  | --bind is a flag for a server
                    --remote-ib-dev shm0        | a flag for a client
                    """)
    void badUsageIsExit2WithCauseAndRemedy(String flags, String cause) {
        Outcome outcome = Tool.run(SEND_BW, flags).expect(2);
        assertThat(outcome.err()).contains(cause).matches("Error: .*\nFix: .*\n");
        assertThat(outcome.out()).isEmpty();
    }

    @Test
    void anEmptyHostDoesNotMakeAServer() {
        for (String before : List.of("-F", "--")) {
            assertThat(
                            Outcome.of(
                                            PerftestCommand.of(SEND_BW),
                                            "--bind",
                                            "127.0.0.1",
                                            before,
                                            "")
                                    .expect(2)
                                    .err())
                    .contains("is empty");
        }
    }

    @ParameterizedTest
    @EnumSource
    void helpListsTheToolsOwnFlagsByTopic(TestKind kind) {
        String help = Tool.run(kind, "-h").expect(0).out();
        assertThat(help)
                .startsWith("Usage: " + kind.tool())
                .contains("\nQueues:\n", "\nOutput:\n", "Exit codes");
        assertThat(help.lines()).allMatch(line -> line.length() <= 100);
        for (Flag<?> flag : Flags.all()) {
            boolean listed =
                    Pattern.compile("(?m)^ {2,6}(-\\S+, )*" + flag + "[=,\\s]")
                            .matcher(help)
                            .find();
            assertThat(listed).as("%s", flag).isEqualTo(flag.isIn(kind));
        }
    }
}
