package org.jperftest.host;

import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.jperftest.verbs.KernelFiles;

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
        for (Path node : KernelFiles.list(sysfs.resolve("devices/system/node"), "node\\d+")) {
            String number = String.valueOf(node.getFileName()).substring("node".length());
            lists.put(
                    Integer.valueOf(number), KernelFiles.text(node.resolve("cpulist")).orElse(""));
        }
        return lists;
    }
}
