package org.jperftest.verbs.shm;

import static org.jperftest.verbs.Transport.UD;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jperftest.verbs.Connection;
import org.jperftest.verbs.Destination;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.End;
import org.jperftest.verbs.Polled;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.Transport;

/** A second process on shm0, which {@link #main} runs and the rest controls. */
final class Child implements Resource {
    private final Process process;
    private final BufferedReader output;

    Child(Object... args) throws IOException {
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path")));
        command.add(Child.class.getName());
        Arrays.stream(args).map(String::valueOf).forEach(command::add);
        process = new ProcessBuilder(command).redirectErrorStream(true).start();
        output = process.inputReader();
    }

    long pid() {
        return process.pid();
    }

    /** Waits until the child is ready, and returns the numbers that it tells. */
    long[] awaitReady() throws IOException {
        return Arrays.stream(output.readLine().split(" ", -1)).mapToLong(Long::parseLong).toArray();
    }

    /** As kill -9. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    /** Connects to the parent's listener, tells its memory's address and key, and then rests. */
    public static void main(String[] args) throws IOException {
        var target =
                new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0]));
        Transport transport = Transport.valueOf(args[1]);
        Connection connection =
                Devices.sharedMemoryCm().resolve(null, target, transport, null, Polled.DEADLINE);
        var end = new End(connection.openDevice(), transport, connection::createQueuePair);
        end.receive(1, 0, 100);
        connection.connect(1, Polled.DEADLINE);
        if (transport == UD) {
            claimWithoutFinishing(connection.destination());
        }
        System.out.println(end.memory.remoteAddress() + " " + end.memory.remoteKey());
        // Ends with the parent, should that never kill it.
        System.in.read();
    }

    /** Stops where a sender is while it copies. */
    private static void claimWithoutFinishing(Destination destination) {
        ((ShmAddressHandle) destination.address()).peer.queuePair(destination.queuePair()).claim();
    }
}
