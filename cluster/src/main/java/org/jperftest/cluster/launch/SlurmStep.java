package org.jperftest.cluster.launch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The tasks that srun started.
 *
 * <p>Slurm tells each task the step's hosts, but not which of them has task 0. That is not the
 * first with {@code -m arbitrary}, in a heterogeneous step, or where tasks follow the topology. So
 * ranks are numbered by the list of hosts, which all tasks know.
 */
final class SlurmStep {
    static final String NODE = "SLURMD_NODENAME";
    private static final String HOSTS = "SLURM_STEP_NODELIST";

    /** One entry of a list such as {@code 2(x3),1}. */
    private static final Pattern TASKS = Pattern.compile("(\\d{1,5})(?:\\(x(\\d{1,9})\\))?");

    private final Map<String, String> variables;
    private final List<String> hosts;
    private final List<String> taskHosts = new ArrayList<>();

    SlurmStep(Map<String, String> variables) {
        this.variables = variables;
        hosts = HostList.expand(requireNonNull(variables.get(HOSTS)));
        Iterator<String> next = hosts.iterator();
        Matcher entry =
                TASKS.matcher(
                        variables.getOrDefault(
                                "SLURM_STEP_TASKS_PER_NODE", "1(x" + hosts.size() + ")"));
        while (entry.find()) {
            int tasks = Integer.parseInt(entry.group(1));
            int nodes = Integer.parseInt(requireNonNullElse(entry.group(2), "1"));
            while (nodes-- > 0 && next.hasNext() && taskHosts.size() < Launch.MAX_RANKS) {
                taskHosts.addAll(Collections.nCopies(tasks, next.next()));
            }
        }
    }

    /** False in a batch script, and in the shell of salloc or {@code srun --pty}. */
    static boolean hasSeveralTasks(Map<String, String> variables) {
        return variables.containsKey(HOSTS) && !"1".equals(variables.get("SLURM_STEP_NUM_TASKS"));
    }

    static String withoutDomain(String host) {
        return host.replaceFirst("\\..*", "");
    }

    String firstHost() {
        return hosts.getFirst();
    }

    /** Each host once for each of its tasks. */
    List<String> taskHosts() {
        return List.copyOf(taskHosts);
    }

    /**
     * This task's place, counted round the list from rank 0's host. Empty if that is not in the
     * list, as when it is given by its address.
     */
    OptionalInt rank(String rankZeroHost, int ranks) {
        int zero =
                taskHosts.indexOf(
                        hosts.contains(rankZeroHost) ? rankZeroHost : withoutDomain(rankZeroHost));
        int first = taskHosts.indexOf(variables.getOrDefault(NODE, ""));
        String onNode = variables.getOrDefault("SLURM_LOCALID", "0");
        return zero < 0 || first < 0 || taskHosts.size() != ranks || !onNode.matches("\\d{1,5}")
                ? OptionalInt.empty()
                : OptionalInt.of(Math.floorMod(first + Integer.parseInt(onNode) - zero, ranks));
    }
}
