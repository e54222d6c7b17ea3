package org.jperftest.boot;

import java.lang.management.ManagementFactory;
import java.util.List;

/** The real main class of the jar under test. */
public final class Probe {
    static final int VERDICT = 3;

    private Probe() {}

    public static void main(String[] args) throws InterruptedException {
        if (args[0].equals("echo")) {
            System.out.println(Runtime.version().feature());
            System.out.println(List.of(args) + System.getProperty("option") + IO.readln());
            System.err.println("on stderr");
            System.exit(VERDICT);
        }
        if (args[0].equals("options")) {
            ManagementFactory.getRuntimeMXBean().getInputArguments().forEach(System.out::println);
            return;
        }
        if (args[0].equals("wind-down")) {
            Runtime.getRuntime().addShutdownHook(new Thread(Probe::windDown));
        }
        System.out.println(ProcessHandle.current().pid());
        Thread.sleep(600_000);
    }

    private static void windDown() {
        Runtime.getRuntime().halt(VERDICT);
    }
}
