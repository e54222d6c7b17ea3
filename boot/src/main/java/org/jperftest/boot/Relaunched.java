package org.jperftest.boot;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.Arrays;

/**
 * The child of a {@link Relaunch}: {@code Relaunched PARENT_PID ARG...}. It ends with its parent.
 */
public final class Relaunched {
    private static final File STAT = new File("/proc/self/stat");
    private static final long POLL_MILLIS = 250;

    private Relaunched() {}

    public static void main(String[] args) throws Throwable {
        if (STAT.exists()) {
            long parent = Long.parseLong(args[0]);
            Thread watch = new Thread(() -> exitWhenOrphaned(parent), "parent-watch");
            watch.setDaemon(true);
            watch.start();
        }
        Boot.runRealMain(Arrays.copyOfRange(args, 1, args.length));
    }

    /** Allocates nothing while it waits, so that it causes no GC pause in a measurement. */
    private static void exitWhenOrphaned(long parent) {
        byte[] line = new byte[64];
        try (RandomAccessFile stat = new RandomAccessFile(STAT, "r")) {
            do {
                Thread.sleep(POLL_MILLIS);
                stat.seek(0);
                stat.readFully(line);
            } while (parentIn(line) == parent);
        } catch (IOException | InterruptedException e) {
            System.err.println(
                    "Warning: This JVM cannot watch the one that started it: " + e.getMessage());
            return;
        }
        System.exit(1);
    }

    /** The line begins {@code PID (NAME) STATE PARENT_PID}, and a name may hold any character. */
    private static long parentIn(byte[] line) {
        int at = line.length - 1;
        while (line[at] != ')') {
            at--;
        }
        long pid = 0;
        for (at += ") S ".length(); line[at] != ' '; at++) {
            pid = pid * 10 + (line[at] - '0');
        }
        return pid;
    }
}
