package org.jperftest.analysis.sweep;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Stands in for a tool. It logs its arguments, and plays the file in {@code --script} that its
 * {@code --mtu} names: an exit code, a line for stderr, then the result. A file that ends in {@code
 * .once} is played first, and only once.
 */
@Command(name = "send-bw")
public final class ScriptedTool {
    @Option(names = {"-m", "--mtu"})
    String mtu;

    @Option(names = {"-r", "--rx-depth"})
    int rxDepth;

    @Option(names = {"-I", "--inline_size"})
    int inlineSize;

    @Option(names = {"-d", "--ib-dev"})
    String device;

    @Option(names = "--remote-ib-dev")
    String remoteDevice;

    @Option(names = {"-p", "--port"})
    int port;

    @Option(names = {"-b", "--bidirectional"})
    boolean bidirectional;

    @Option(names = "--json")
    String json;

    @Option(names = "--script")
    String script;

    @Parameters(arity = "0..1")
    String host;

    public static void main(String[] args) throws IOException {
        List<String> words = List.of(args);
        Path script = Path.of(value(words, "--script="));
        Files.writeString(
                script.resolve("client.log"), String.join(" ", args) + "\n", CREATE, APPEND);
        String mtu = value(words, "--mtu=");
        Path once = script.resolve(mtu + ".once");
        String[] play =
                Files.readString(Files.exists(once) ? once : script.resolve(mtu)).split("\n", 3);
        Files.deleteIfExists(once);
        System.err.println(play[1]);
        if (!play[2].isEmpty()) {
            Files.writeString(Path.of(words.get(words.indexOf("--json") + 1)), play[2]);
        }
        System.exit(Integer.parseInt(play[0]));
    }

    private static String value(List<String> words, String prefix) {
        for (String word : words) {
            if (word.startsWith(prefix)) {
                return word.substring(prefix.length());
            }
        }
        throw new IllegalArgumentException(prefix);
    }
}
