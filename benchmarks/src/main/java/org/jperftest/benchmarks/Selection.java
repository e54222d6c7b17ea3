package org.jperftest.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jperftest.channel.Hosts;
import org.jperftest.cuda.CudaDriver;
import org.jperftest.host.Gpu;
import org.jperftest.host.PortChoice;
import org.jperftest.result.Failure;
import org.jperftest.rping.Fabric;
import org.jperftest.rping.PingServer;
import org.jperftest.rping.PingSettings;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.VerbsException;
import org.openjdk.jmh.runner.options.Options;

/** What a command line selects, held against what this host can run. */
record Selection(Options given) {
    /** Any port will do for asking the routing table. */
    private static final int DISCARD_PORT = 9;

    /** Always by name, so that a result says what it ran on. */
    List<String> devices() {
        return values("device", Suite.AUTO).stream()
                .map(name -> name.equals(Suite.AUTO) ? chooseDevice() : name)
                .peek(Devices::requireExists)
                .distinct()
                .toList();
    }

    /** The selected benchmarks that cannot run with these parameters, each with the reason. */
    Map<String, String> impossible() {
        var reasons = new LinkedHashMap<String, String>();
        boolean unchecked = values("validation", "").contains("off");
        Map.<String, Runnable>of(
                        "Rping.roundTrip",
                        () -> checkRping(unchecked),
                        "Stamp.stampAndCheck",
                        () -> Suite.requireChecking(unchecked),
                        "GpuCopy.publish",
                        () -> checkGpu(unchecked),
                        "GpuCopy.fetch",
                        () -> checkGpu(unchecked),
                        "Scatter.register",
                        () -> devices().forEach(Scatter::requireRegistration))
                .forEach(
                        (name, check) -> {
                            try {
                                if (selects(name)) {
                                    check.run();
                                }
                            } catch (Failure | VerbsException e) {
                                reasons.put(
                                        name, Failure.of(e).text().lines().findFirst().orElse(""));
                            }
                        });
        return reasons;
    }

    private static void checkGpu(boolean unchecked) {
        Suite.requireChecking(unchecked);
        List<Gpu> _ = CudaDriver.gpus();
    }

    private void checkRping(boolean unchecked) {
        Suite.requireChecking(unchecked);
        for (String size : values("size", "64")) {
            PingSettings settings = Rping.settings(size, "auto");
            for (String device : devices()) {
                PingServer.onThisHost(Fabric.of(device), settings).close();
            }
        }
    }

    private boolean selects(String benchmark) {
        String name = Selection.class.getPackageName() + "." + benchmark;
        Predicate<String> found = regex -> Pattern.compile(regex).matcher(name).find();
        return (given.getIncludes().isEmpty() || given.getIncludes().stream().anyMatch(found))
                && given.getExcludes().stream().noneMatch(found);
    }

    private Collection<String> values(String parameter, String fallback) {
        return given.getParameter(parameter).orElse(List.of(fallback));
    }

    /** The device that a tool would choose for the same peer. */
    private String chooseDevice() {
        var wishes = new PortChoice.Wishes(null, null, null, true);
        String host = values("host", Suite.LOOPBACK).iterator().next();
        if (host.equals(Suite.LOOPBACK)) {
            InetAddress loopback = InetAddress.getLoopbackAddress();
            return PortChoice.choose(wishes, loopback, loopback).device();
        }
        InetAddress peer = Hosts.resolve(host);
        try (var route = new DatagramSocket()) {
            route.connect(peer, DISCARD_PORT); // Sends nothing.
            return PortChoice.choose(wishes, route.getLocalAddress(), peer).device();
        } catch (IOException | UncheckedIOException e) {
            throw Failure.broken("There is no route to " + host + ".", "check the host's address.");
        }
    }
}
