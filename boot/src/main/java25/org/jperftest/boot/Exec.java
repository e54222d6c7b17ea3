package org.jperftest.boot;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;

/**
 * Replaces a JVM that {@code java -jar} started by a tuned one. With execve the pid, the signals
 * and the streams stay, and no second JVM takes a core.
 *
 * <p>Arguments and variables need not be valid in any charset, so they are passed on as bytes, each
 * held in one character.
 */
final class Exec {
    /** These have opened ports or files by now, and would start twice. */
    private static final String AGENT =
            "(-javaagent|-agent|-Xrun|-XX:StartFlightRecording|-Dcom\\.sun\\.management).*";

    private Exec() {}

    /** Returns only if this JVM has to go on as it is. */
    @SuppressWarnings("restricted")
    static void tuned(String[] args) throws Throwable {
        List<String> userOptions = ManagementFactory.getRuntimeMXBean().getInputArguments();
        List<String> started = read("/proc/self/cmdline");
        int jarFlag = started.size() - args.length - 2;
        if (jarFlag < 1
                || !started.get(jarFlag).equals("-jar")
                || !System.getProperty("java.vm.name").contains("Server VM")
                || Tuning.anyMatches(userOptions, AGENT)) {
            return;
        }
        var command = new ArrayList<>(List.of(started.getFirst()));
        if (Runtime.version().feature() > JavaHomes.REQUIRED) {
            // There is no way back from a Java that has dropped one of our options.
            command.add("-XX:+IgnoreUnrecognizedVMOptions");
        }
        command.addAll(Tuning.before(userOptions));
        for (String option : userOptions) {
            command.add(asBytes(option));
        }
        command.addAll(started.subList(jarFlag, started.size()));
        var environment = new ArrayList<String>();
        for (String variable : read("/proc/self/environ")) {
            if (!Tuning.OPTION_VARIABLES.contains(variable.split("=", 2)[0])) {
                environment.add(variable);
            }
        }

        // The JVM removes this file as it exits, which it will not do.
        String pid = new File("/proc/self").getCanonicalFile().getName();
        new File("/tmp/hsperfdata_" + System.getProperty("user.name"), pid).delete();

        Linker linker = Linker.nativeLinker();
        Arena arena = Arena.global();
        linker.downcallHandle(
                        linker.defaultLookup().findOrThrow("execve"),
                        FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, ADDRESS))
                .invokeExact(
                        arena.allocateFrom(
                                asBytes(System.getProperty("java.home") + "/bin/java"), ISO_8859_1),
                        pointers(arena, command),
                        pointers(arena, environment));
    }

    private static List<String> read(String file) throws IOException {
        try (var in = new FileInputStream(file)) {
            List<String> parts = List.of(new String(in.readAllBytes(), ISO_8859_1).split("\0", -1));
            return parts.subList(0, parts.size() - 1);
        }
    }

    private static String asBytes(String text) {
        var charset = Charset.forName(System.getProperty("native.encoding"));
        return new String(text.getBytes(charset), ISO_8859_1);
    }

    private static MemorySegment pointers(Arena arena, List<String> strings) {
        MemorySegment array = arena.allocate(ADDRESS, strings.size() + 1L);
        for (int i = 0; i < strings.size(); i++) {
            array.setAtIndex(ADDRESS, i, arena.allocateFrom(strings.get(i), ISO_8859_1));
        }
        return array;
    }
}
