package org.jperftest.analysis.runs;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * How and where a run was made.
 *
 * @param settings what was chosen, by flag name, and the hosts. Runs that differ in these are not
 *     repeats
 * @param facts what was found: firmware, kernel and the like
 */
public record RunSetup(DeviceKind fabric, Map<String, String> settings, Map<String, String> facts) {
    /** The setting that names the kind of file. */
    public static final String SOURCE = "source";

    static final String HOST = "host";
    static final String REMOTE_HOST = "remote host";

    /** The settings that name the two ends. */
    public static final List<String> HOSTS = List.of(HOST, REMOTE_HOST);

    /** The setting that says where the buffers lay: in the host's memory or a GPU's. */
    static final String MEMORY = "memory";

    static final String HOST_MEMORY = "host";
    static final String CUDA_MEMORY = "CUDA";

    /** The setting that names the GPU's model. */
    static final String GPU = "GPU";

    /** Stands for a value that is one release's default, where the default has changed. */
    static final String DEFAULT = "default";

    /** Stands for a setting or fact that a run does not record. */
    public static final String UNSET = "-";

    /** What carried the messages. */
    public enum DeviceKind {
        SOFTWARE,
        HARDWARE,
        /** No device is on record, as in a microbenchmark. */
        UNKNOWN;

        private static final Pattern SOFTWARE_NAME =
                Pattern.compile("(shm|simnic)\\d+|(rxe|siw).*");

        /** For files that give only the device's name. */
        static DeviceKind ofDevice(String name) {
            if (name.isEmpty() || name.equals("auto")) {
                return UNKNOWN;
            }
            return SOFTWARE_NAME.matcher(name).matches() ? SOFTWARE : HARDWARE;
        }
    }

    /** The chosen settings, such as {@code mtu=1024 tx-depth=16}. */
    public String describe(List<String> names) {
        return names.stream()
                .map(name -> name + "=" + settings.getOrDefault(name, UNSET))
                .collect(Collectors.joining(" "));
    }

    /** The settings, then the facts. */
    public Map<String, String> all() {
        var all = new LinkedHashMap<>(settings);
        all.putAll(facts);
        return all;
    }
}
