package org.jperftest.rping;

import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import org.jperftest.cli.ByteSize;
import org.jperftest.cli.Seconds;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Stock rping's flags, and ours. */
final class RpingOptions {
    /** Which end to run. Of several, the last given counts, as in stock. */
    enum Role {
        SERVER,
        CLIENT,
        LOOPBACK
    }

    static final int DEFAULT_PORT = 7174;
    static final int DEFAULT_SIZE = 64;

    @Nullable Role role;
    final Set<Role> rolesGiven = EnumSet.noneOf(Role.class);

    @Option(
            names = {"-s", "--server"},
            order = 1,
            description = "Wait for a client.")
    void server(boolean given) {
        choose(Role.SERVER, given);
    }

    @Option(
            names = {"-c", "--client"},
            order = 2,
            description = "Ping the server that -a names.")
    void client(boolean given) {
        choose(Role.CLIENT, given);
    }

    @Option(names = "--loopback", order = 3, description = "Run both ends in this command.")
    void loopback(boolean given) {
        choose(Role.LOOPBACK, given);
    }

    private void choose(Role chosen, boolean given) {
        if (given) {
            role = chosen;
            rolesGiven.add(chosen);
        }
    }

    @Parameters(arity = "0..1", paramLabel = "HOST", description = "Short for -c -a HOST.")
    @Nullable String host;

    @Option(
            names = {"-a", "--address"},
            order = 4,
            paramLabel = "ADDRESS",
            description =
                    "The server's name, IPv4 or IPv6 address. A server listens there: by default"
                            + " on 0.0.0.0, and with :: on IPv6 too.")
    @Nullable String address;

    @Option(
            names = {"-I", "--source"},
            order = 5,
            paramLabel = "ADDRESS",
            description =
                    "The client's own address, which chooses its device. A server ignores it.")
    @Nullable String source;

    @Option(
            names = {"-p", "--port"},
            order = 6,
            paramLabel = "PORT",
            description = "The server's port (default 7174; with --loopback, any that is free).")
    @Nullable Integer port;

    @Option(
            names = {"-S", "--size"},
            order = 7,
            paramLabel = "BYTES",
            converter = ByteSize.class,
            description =
                    "The size of a ping, 23 to 65535 (default 64). For a server, the most that it"
                            + " accepts (default 65535).")
    @Nullable Long size;

    @Option(
            names = {"-C", "--count"},
            order = 8,
            paramLabel = "N",
            description =
                    "The number of pings; 0, the default, pings until Ctrl-C. A server ignores it.")
    long count;

    @Option(
            names = {"-v", "--verbose"},
            order = 9,
            description = "Print each ping's data.")
    boolean verbose;

    @Option(
            names = {"-V", "--check-every-byte"},
            order = 10,
            description =
                    "A server checks every byte before it answers, not after. Every byte is checked"
                            + " without this too.")
    boolean everyByte;

    @Option(
            names = {"-d", "--debug"},
            order = 11,
            description = "Print each step of the protocol.")
    boolean debug;

    @Option(
            names = {"-P", "--persistent"},
            order = 12,
            description = "Serve many clients, also at once, until Ctrl-C. A client ignores it.")
    boolean persistent;

    /** Released abbreviations, which --percentiles would make ambiguous. */
    @Option(
            names = {"--pe", "--per"},
            hidden = true)
    void persistent(boolean given) {
        persistent = given;
    }

    @Option(
            names = {"-q", "--own-qp"},
            order = 13,
            description =
                    "Create and connect the queue pair with plain verbs, not through rdma_cm. On"
                            + " shm0 the two are the same.")
    boolean unmanaged;

    @Option(
            names = "--shm",
            order = 14,
            description = "Use the software device shm0, which reaches only this host.")
    boolean sharedMemory;

    @Option(
            names = "--timeout",
            order = 15,
            paramLabel = "SECONDS",
            converter = Seconds.class,
            description = "The longest silence of a peer (default 10).")
    Duration timeout = Duration.ofSeconds(10);

    @Option(
            names = "--warmup",
            order = 16,
            paramLabel = "SECONDS",
            converter = Seconds.class,
            description =
                    "The longest that the JIT may warm up, on a private connection (default 2);"
                            + " 0 for none.")
    Duration warmup = Duration.ofSeconds(2);

    @Option(
            names = "--json",
            order = 17,
            paramLabel = "FILE",
            description = "Write the full result to this file.")
    @Nullable Path json;

    @Option(
            names = "--percentiles",
            order = 18,
            description = "Print the round trips' percentiles with bars. Only a client times them.")
    boolean percentiles;

    @Option(
            names = {"-h", "--help"},
            order = 19,
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", order = 20, versionHelp = true, description = "Show the version.")
    boolean version;
}
