package org.jperftest.toolkit.serve;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Callable;
import org.jperftest.channel.Greeting;
import org.jperftest.cli.Cli;
import org.jperftest.cli.Interrupt;
import org.jperftest.result.ExitStatus;
import org.jperftest.session.LocalNode;
import org.jperftest.spec.Observer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/**
 * The program of a {@link FreshJvm}: one test, whose side channel is stdin and stdout. If {@code
 * serve} dies, stdin ends, and the test ends as if its client had gone.
 */
@Command(name = "fresh-server")
@SuppressWarnings("NullAway.Init") // picocli injects the addresses.
final class FreshServer implements Callable<Integer> {
    /** Marks the line on stderr that is for the log. */
    static final String OUTCOME = "Outcome: ";

    @Mixin private Terms terms = new Terms();

    @Parameters(index = "0")
    private InetAddress local;

    @Parameters(index = "1")
    private InetAddress peer;

    public static void main(String[] args) {
        System.setOut(System.err);
        Cli.main(new FreshServer(), args);
    }

    @Override
    public Integer call() {

        var stdout = new FileOutputStream(FileDescriptor.out);
        try (LocalNode node = terms.openNode(Interrupt.watch());
                var link = new StreamLink(System.in, stdout, local, peer)) {
            // The version matters only with a stock peer.
            var client = new Greeting(true, 0, true);
            String line =
                    OUTCOME
                            + LogLine.of(
                                    node.serve(
                                            link, client, 1, node.stop(), () -> {}, Observer.NONE))
                            + "\n";
            System.err.writeBytes(line.getBytes(StandardCharsets.UTF_8));
        }
        return ExitStatus.PASSED.code();
    }
}
