package org.jperftest.cluster.launch;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.result.Failure;
import org.jspecify.annotations.Nullable;

/** The switches above this rank's node, from the top down. */
public final class OwnSwitches {
    private static final int MOST_LEVELS = 16;
    private static final int LONGEST_NAME = 1024;

    private OwnSwitches() {}

    /**
     * Empty if nothing names them.
     *
     * @param given {@code --switch}, which counts before Slurm. A label that a node lacks leaves a
     *     part of it empty
     * @param names what Slurm may call this node
     */
    public static List<String> of(
            @Nullable String given, Map<String, String> environment, List<String> names) {
        List<String> switches =
                (given == null
                                ? fromSlurm(environment, names)
                                : Stream.of(given.split(",(?![^\\[]*])")))
                        .map(name -> Text.plain(name).strip())
                        .filter(name -> !name.isEmpty())
                        .toList();
        if (given != null && !areValid(switches)) {
            throw Failure.usage(
                    "--switch takes up to %d names of up to %,d characters."
                            .formatted(MOST_LEVELS, LONGEST_NAME),
                    "give this node's leaf, or a list from the top down such as spine1,leaf3.");
        }
        return areValid(switches) ? switches : List.of();
    }

    public static boolean areValid(List<String> switches) {
        return switches.size() <= MOST_LEVELS
                && switches.stream().allMatch(name -> name.length() <= LONGEST_NAME);
    }

    /** Blocks are left out, since they are often NVLink domains and no switches of this fabric. */
    private static Stream<String> fromSlurm(Map<String, String> environment, List<String> names) {
        String address = environment.getOrDefault("SLURM_TOPOLOGY_ADDR", "");
        String[] kinds =
                environment.getOrDefault("SLURM_TOPOLOGY_ADDR_PATTERN", "").split("\\.", -1);
        // Hydra's ssh launcher copies the first node's address to every node.
        Optional<String> node =
                names.stream()
                        .flatMap(name -> Stream.of(name, SlurmStep.withoutDomain(name)))
                        .filter(name -> address.endsWith("." + name))
                        .findFirst();
        if (node.isEmpty() || kinds.length < 2) {
            return Stream.empty();
        }
        // Where a switch has a dot in its name, the leaf takes what is left over.
        String[] parts =
                address.substring(0, address.length() - node.get().length() - 1)
                        .split("\\.", kinds.length - 1);
        return IntStream.range(0, parts.length)
                .filter(at -> kinds[at].equals("switch"))
                .mapToObj(at -> parts[at]);
    }
}
