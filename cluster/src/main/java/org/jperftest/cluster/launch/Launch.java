package org.jperftest.cluster.launch;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.result.Failure;
import org.jspecify.annotations.Nullable;

/**
 * This process's place in the job.
 *
 * @param job what tells this job's ranks from those of another; empty if the launcher has no such
 *     thing
 * @param host rank 0's host
 * @param port rank 0's port
 * @param name this rank's host, which the other ranks on that host share
 * @param expectedNames the ranks' hosts, once for each rank but in any order; empty if the launcher
 *     does not say
 */
public record Launch(
        int rank,
        int ranks,
        String job,
        String host,
        int port,
        String name,
        List<String> expectedNames) {
    public static final int MAX_RANKS = 16384;

    /** Clear of 18515 and the ports above it, which perftest scripts use. */
    public static final int DEFAULT_PORT = 18500;

    private static final Pattern NAME = Pattern.compile("[\\w.][\\w.-]{0,252}");
    private static final Pattern HOST_AND_PORT =
            Pattern.compile("(?:\\[(?<six>[^\\]]+)\\]|(?<plain>[^:]+))(?::(?<port>[^:]*))?");

    /** What the command line says, which counts before the environment. */
    public record Given(
            @Nullable Integer rank,
            @Nullable Integer ranks,
            @Nullable String coordinator,
            @Nullable Integer port,
            @Nullable String job,
            @Nullable String name) {}

    /**
     * The launchers, innermost first: torchrun and mpirun often run inside a Slurm job, and their
     * processes then inherit Slurm's variables too. A bare RANK is last, as any shell may have one
     * left over.
     */
    private enum Launcher {
        TORCHRUN("RANK", "WORLD_SIZE", "TORCHELASTIC_RUN_ID"),
        OPEN_MPI("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE"),
        MPICH("PMI_RANK", "PMI_SIZE", "PMI_JOBID"),
        SRUN("SLURM_PROCID", "SLURM_NTASKS", "SLURM_STEP_ID"),
        BY_HAND("RANK", "WORLD_SIZE", "");

        private final String rank;
        private final String count;
        private final String job;

        Launcher(String rank, String count, String job) {
            this.rank = rank;
            this.count = count;
            this.job = job;
        }

        boolean started(Map<String, String> variables, Given given) {
            if (!variables.containsKey(rank)
                    || (given.ranks() == null && !variables.containsKey(count))) {
                return false;
            }
            return switch (this) {
                case TORCHRUN -> variables.containsKey(job);
                // srun --mpi=pmi2 sets MPICH's variables, and is still Slurm that placed the ranks.
                case MPICH ->
                        !SRUN.started(variables, given)
                                || !Objects.equals(variables.get(rank), variables.get(SRUN.rank))
                                || !Objects.equals(variables.get(count), variables.get(SRUN.count));
                case SRUN -> SlurmStep.hasSeveralTasks(variables);
                case OPEN_MPI, BY_HAND -> true;
            };
        }
    }

    public static Launch of(Given given, Map<String, String> environment, String hostname) {
        var variables = new HashMap<>(environment);
        variables.values().removeIf(String::isEmpty);
        Launcher launcher =
                Stream.of(Launcher.values())
                        .filter(known -> known.started(variables, given))
                        .findFirst()
                        .orElse(Launcher.BY_HAND);
        if (launcher == Launcher.BY_HAND
                && given.rank() == null
                && !variables.containsKey(launcher.rank)
                && variables.containsKey(Launcher.SRUN.rank)) {
            throw Failure.usage(
                    "This is a Slurm job, but srun did not start this process as one of several.",
                    "run `srun -N NODES jperftest cluster`, on at least two nodes.");
        }
        int ranks = number("--ranks", given.ranks(), launcher.count, variables, 2, MAX_RANKS);
        int rank = number("--rank", given.rank(), launcher.rank, variables, 0, ranks - 1);
        SlurmStep step =
                launcher == Launcher.SRUN && given.rank() == null ? new SlurmStep(variables) : null;
        InetSocketAddress coordinator = coordinator(given, variables, step, rank);
        String job =
                Stream.of("SLURM_JOB_ID", launcher.job)
                        .map(variables::get)
                        .filter(Objects::nonNull)
                        .collect(joining("."));
        return new Launch(
                step == null ? rank : step.rank(coordinator.getHostString(), ranks).orElse(rank),
                ranks,
                requireNonNullElse(given.job(), job),
                coordinator.getHostString(),
                coordinator.getPort(),
                checkedName(requireNonNullElse(given.name(), name(launcher, variables, hostname))),
                step == null ? List.of() : step.taskHosts());
    }

    /** In a Slurm job, the name that Slurm's commands know. */
    private static String name(Launcher launcher, Map<String, String> variables, String hostname) {
        // Hydra's ssh launcher copies the first node's variables to every node.
        if (launcher != Launcher.MPICH && variables.containsKey(SlurmStep.NODE)) {
            return variables.get(SlurmStep.NODE);
        }
        String nodes = variables.get("SLURM_JOB_NODELIST");
        return nodes == null || nodes.contains(".") ? hostname : SlurmStep.withoutDomain(hostname);
    }

    /**
     * A name for each rank. Those that never joined get the hosts that are left over.
     *
     * @param joined by rank, the names that the ranks gave
     */
    public List<String> names(Map<Integer, String> joined) {
        var claims = new HashMap<String, Integer>();
        joined.values().forEach(claimed -> claims.merge(claimed, 1, Integer::sum));
        var left = new ArrayDeque<String>();
        for (String expected : expectedNames) {
            if (claims.merge(expected, -1, Integer::sum) < 0) {
                left.add(expected);
            }
        }
        boolean known = left.size() == ranks - joined.size();
        var names = new ArrayList<String>();
        for (int other = 0; other < ranks; other++) {
            String own = joined.get(other);
            names.add(own != null ? own : known ? left.remove() : "rank" + other);
        }
        return names;
    }

    /** The same place in the job, with rank 0 at this address. */
    public Launch at(String otherHost, int otherPort) {
        return new Launch(rank, ranks, job, otherHost, otherPort, name, expectedNames);
    }

    /** Whether it can stand in a host list and a command as it is. */
    public static boolean isName(String name) {
        return NAME.matcher(name).matches();
    }

    public static String checkedName(String name) {
        if (!isName(name)) {
            throw Failure.usage(
                    "'" + Text.plain(name) + "' cannot be a node's name.",
                    "give --name one of letters, digits, dots, dashes and underscores.");
        }
        return name;
    }

    private static InetSocketAddress coordinator(
            Given given, Map<String, String> variables, @Nullable SlurmStep step, int rank) {
        String host = step == null ? variables.get("MASTER_ADDR") : step.firstHost();
        Integer port = given.port();
        if (given.coordinator() != null) {
            Matcher parts = HOST_AND_PORT.matcher(given.coordinator());
            host = given.coordinator(); // An IPv6 address without brackets has no port.
            if (parts.matches()) {
                host = requireNonNullElse(parts.group("six"), parts.group("plain"));
                if (parts.group("port") != null) {
                    int named = parse("The port of --coordinator", parts.group("port"), 1, 65535);
                    if (port != null && port != named) {
                        throw Failure.usage(
                                "--coordinator and --port name different ports.", "give one.");
                    }
                    port = named;
                }
            }
        } else if (port == null && step == null && variables.containsKey("MASTER_PORT")) {
            // torchrun's own store may already listen on MASTER_PORT, and says so.
            int taken = "True".equals(variables.get("TORCHELASTIC_USE_AGENT_STORE")) ? 1 : 0;
            port = parse("MASTER_PORT", variables.get("MASTER_PORT"), 1, 65535 - taken) + taken;
        }
        if (host == null) {
            throw Failure.usage(
                    "Nothing tells rank " + rank + " which host rank 0 is on.",
                    "give every rank --coordinator HOST, or set MASTER_ADDR.");
        }
        return InetSocketAddress.createUnresolved(host, requireNonNullElse(port, DEFAULT_PORT));
    }

    private static int number(
            String flag,
            @Nullable Integer given,
            String variable,
            Map<String, String> variables,
            int min,
            int max) {
        if (given != null) {
            return parse(flag, given.toString(), min, max);
        }
        String text = variables.get(variable);
        if (text == null) {
            throw Failure.usage(
                    "Nothing says which rank of how many this process is.",
                    "start one on each node with srun or mpirun, or give each --rank, --ranks and"
                            + " --coordinator. To try it on this host, give --local 4.");
        }
        return parse(variable, text, min, max);
    }

    private static int parse(String source, String text, int min, int max) {
        if (text.matches("\\d{1,9}")) {
            int value = Integer.parseInt(text);
            if (value >= min && value <= max) {
                return value;
            }
        }
        throw Failure.usage(
                "%s is '%s', and must be from %d to %d."
                        .formatted(source, Text.plain(text), min, max),
                "a cluster has at least two ranks, which count from 0; see `jperftest cluster"
                        + " --help`.");
    }
}
