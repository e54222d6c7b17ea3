package org.jperftest.host;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** The host's NUMA nodes. */
public final class NumaNodes {
    private NumaNodes() {}

    /**
     * Each node's processors as the kernel lists them, such as {@code 0-15,32-47}. Empty without
     * NUMA.
     */
    public static Map<Integer, String> cpuLists() {
        return cpuLists(Sysfs.root());
    }

    /** The same under another root of sysfs. */
    public static Map<Integer, String> cpuLists(Path sysfs) {
        var lists = new TreeMap<Integer, String>();
        try (var entries =
                Files.newDirectoryStream(sysfs.resolve("devices/system/node"), "node[0-9]*")) {
            for (Path node : entries) {
                lists.put(
                        Integer.valueOf(
                                String.valueOf(node.getFileName()).substring("node".length())),
                        Sysfs.text(node.resolve("cpulist")).orElse(""));
            }
        } catch (IOException _) {
            return Map.of();
        }
        return lists;
    }
}
