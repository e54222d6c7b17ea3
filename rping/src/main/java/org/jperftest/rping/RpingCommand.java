package org.jperftest.rping;

import static java.util.Objects.requireNonNullElse;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jperftest.channel.Hosts;
import org.jperftest.cli.Cli;
import org.jperftest.cli.Guide;
import org.jperftest.cli.Interrupt;
import org.jperftest.host.PortChoice;
import org.jperftest.report.OutputFile;
import org.jperftest.result.Failure;
import org.jperftest.result.Level;
import org.jperftest.result.Problem.Kind;
import org.jperftest.rping.RpingOptions.Role;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.Remedies;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** The rping command. */
@Command(
        name = "rping",
        sortOptions = false,
        abbreviateSynopsis = true,
        description =
                "Pings over rdma_cm: the server reads each ping from the client and writes it"
                        + " back. Works with stock rping at the other end.")
@Guide(
        examples = {
            "{} -s # on the server",
            "{} -c -a 192.0.2.1 -C 1000 # on the client",
            "{} --loopback -C 3 -v # both ends here"
        },
        common = "-s -c -a -C -S --loopback",
        groups = {
            "The connection: -I -p -P -q --shm --timeout",
            "Checks and output: -V --warmup -v -d --json --percentiles"
        })
public final class RpingCommand implements Callable<Integer> {
    private static final int LARGEST_PORT = 65535;

    @Mixin private final RpingOptions options = new RpingOptions();

    @SuppressWarnings("NullAway.Init")
    @Spec
    private CommandSpec spec;

    private final Supplier<BooleanSupplier> interrupts;

    public RpingCommand() {
        this(Interrupt::watch);
    }

    RpingCommand(Supplier<BooleanSupplier> interrupts) {
        this.interrupts = interrupts;
    }

    public static void main(String[] args) {
        Cli.main(new RpingCommand(), args);
    }

    @Override
    public Integer call() {
        Role role = role();
        PingSettings settings = settings(role);
        var terminal =
                new Terminal(
                        spec.commandLine().getOut(),
                        spec.commandLine().getErr(),
                        options.verbose,
                        options.debug,
                        interrupts.get());
        OutputFile json = options.json == null ? null : OutputFile.checked(options.json);
        OutputFile.requireDistinct(json);
        var report =
                new Report(
                        role == Role.SERVER ? "server" : "client",
                        describe(role, settings),
                        json,
                        options.percentiles,
                        terminal.err);
        noteIgnoredFlags(role, report);
        return role == Role.SERVER
                ? serve(settings, terminal, report)
                : ping(role, settings, terminal, report);
    }

    /** Stock takes these without a word, so scripts give both ends the same flags. */
    private void noteIgnoredFlags(Role role, Report report) {
        if (options.rolesGiven.size() > 1) {
            report.notice("Of -s, -c and --loopback, only the last one given counts.");
        }
        for (String flag : List.of("-C", "-I", "--percentiles")) {
            if (role == Role.SERVER && spec.commandLine().getParseResult().hasMatchedOption(flag)) {
                report.notice(flag + " is for a client, and has no effect on a server.");
            }
        }
        if (role != Role.SERVER && options.persistent) {
            report.notice("-P is for a server, and has no effect on a client.");
        }
    }

    private int serve(PingSettings settings, Terminal terminal, Report report) {
        InetAddress address = Hosts.resolve(requireNonNullElse(options.address, "0.0.0.0"));
        Fabric fabric = fabric(null, report);
        var small =
                new PingSettings(
                        RpingOptions.DEFAULT_SIZE,
                        settings.validation(),
                        settings.unmanaged(),
                        settings.timeout());
        return new ServerRun(fabric, settings, terminal, report)
                .at(
                        new InetSocketAddress(address, port(RpingOptions.DEFAULT_PORT)),
                        options.persistent,
                        new PingWarmup(fabric, small, options.warmup, report));
    }

    private int ping(Role role, PingSettings settings, Terminal terminal, Report report) {
        String name = options.host == null ? options.address : options.host;
        InetAddress address = name == null ? null : Hosts.resolve(name);
        InetAddress source = options.source == null ? null : Hosts.resolve(options.source);
        Fabric fabric = fabric(address, report);
        var target =
                new InetSocketAddress(
                        address == null ? fabric.localAddress() : address,
                        port(role == Role.LOOPBACK ? 0 : RpingOptions.DEFAULT_PORT));
        PingCounts damaged =
                new PingWarmup(fabric, settings, options.warmup, report).run(terminal::stopped);
        if (damaged != null) {
            return report.end(List.of(damaged), false, damaged.verdict());
        }
        var run = new ClientRun(fabric, settings, options.count, terminal, report);
        if (role == Role.CLIENT) {
            return run.against(target, source);
        }
        try (var server = PingServer.start(fabric, target, settings)) {
            return run.against(server.address(), source);
        }
    }

    private Role role() {
        if (options.host != null) {
            if (options.address != null || (options.role != null && options.role != Role.CLIENT)) {
                throw Failure.usage(
                        "The host " + options.host + " does not go with -s, -a or --loopback.",
                        "name the address once, with -a.");
            }
            return Role.CLIENT;
        }
        if (options.role == null) {
            throw Failure.usage(
                    "Neither end was chosen.", "give -s, or -c -a ADDRESS, or --loopback.");
        }
        if (options.role == Role.CLIENT && options.address == null) {
            throw Failure.usage("The client has no server to ping.", "add -a ADDRESS.");
        }
        return options.role;
    }

    private PingSettings settings(Role role) {
        if (options.count < 0) {
            throw Failure.usage("Invalid count " + options.count + ".", "give -C 0 or more.");
        }
        int unset = role == Role.SERVER ? PingSettings.MAX_SIZE : RpingOptions.DEFAULT_SIZE;
        int size = options.size == null ? unset : PingSettings.requireSize(options.size);
        return new PingSettings(
                size,
                options.everyByte ? Level.FULL : Level.AUTO,
                options.unmanaged,
                options.timeout);
    }

    private int port(int unset) {
        int port = requireNonNullElse(options.port, unset);
        if (port < 0 || port > LARGEST_PORT) {
            throw Failure.usage("There is no port " + port + ".", "give -p up to 65535.");
        }
        return port;
    }

    /** Unasked, shm0 serves only a host without RDMA devices, and never a drop-in launcher. */
    private Fabric fabric(@Nullable InetAddress peer, Report report) {
        if (options.sharedMemory) {
            return Fabric.of(Devices.SHARED_MEMORY);
        }
        if (!Devices.rdmaDevices().isEmpty()) {
            return Fabric.rdma();
        }
        boolean here =
                peer == null
                        || peer.isAnyLocalAddress()
                        || PortChoice.sameHost(InetAddress.getLoopbackAddress(), peer);
        if (!here || Boolean.getBoolean("jperftest.dropIn")) {
            throw Failure.of(
                    Kind.NO_DEVICE,
                    "This host has no RDMA device.",
                    Remedies.HERE.noDevice(
                            "load the adapter's driver, or add Soft-RoCE with `rdma link add rxe0"
                                    + " type rxe netdev INTERFACE`. Within one host, --shm needs"
                                    + " neither."));
        }
        report.notice(Remedies.HERE.sharedMemoryNotice());
        return Fabric.of(Devices.SHARED_MEMORY);
    }

    private Map<String, Object> describe(Role role, PingSettings settings) {
        var effective = new LinkedHashMap<String, Object>();
        effective.put("size", settings.size());
        if (role == Role.SERVER) {
            effective.put("persistent", options.persistent);
        } else {
            effective.put("count", options.count);
        }
        effective.put("check-every-byte", options.everyByte);
        effective.put("own-qp", settings.unmanaged());
        effective.put("timeout", settings.timeout().toNanos() / 1e9);
        effective.put("warmup", options.warmup.toNanos() / 1e9);
        return effective;
    }
}
