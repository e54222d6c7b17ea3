package org.jperftest.cluster.control;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import java.util.Map;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.plan.DeviceWishes;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Memory;
import org.jspecify.annotations.Nullable;

/**
 * All that rank 0 and another rank say to each other, as JSON on a side channel. A rank answers
 * {@link Welcome} with {@link Surveyed}, {@link Open} with {@link Opened}, {@link Prepare} with
 * {@link Ready}, {@link Start} with {@link Done}, and {@link ReadCounters} with {@link Counters}.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
sealed interface Message {
    /** It rises when ranks of two releases can no longer work together. */
    int PROTOCOL = 6;

    /**
     * A rank's first message.
     *
     * @param address where its tests can be reached, if not at the address that this comes from
     * @param switches those above its node, from the top down
     * @param settings the flags that it was given and that all ranks must agree on
     */
    record Hello(
            int protocol,
            String job,
            int rank,
            int ranks,
            String name,
            @Nullable String address,
            List<String> switches,
            Map<String, String> settings)
            implements Message {
        public Hello {
            requireNonNull(job);
            requireNonNull(name);
            // An older release sends none, and is refused for its protocol.
            switches = List.copyOf(requireNonNullElse(switches, List.of()));
            settings = Map.copyOf(settings);
        }
    }

    /** The caller is no part of this job. */
    record Refused(String reason) implements Message {
        public Refused {
            requireNonNull(reason);
        }
    }

    /** The caller is of this job and cannot take part. It waits for {@link Finish} all the same. */
    record Excluded(String reason) implements Message {
        public Excluded {
            requireNonNull(reason);
        }
    }

    /**
     * List your ports.
     *
     * @param wishes rank 0's, for a rank without its own
     */
    record Welcome(DeviceWishes wishes) implements Message {
        public Welcome {
            requireNonNull(wishes);
        }
    }

    /**
     * All of a rank's ports, as its inventory's other ports, and which of them it was told to use.
     */
    record Surveyed(NodeInventory inventory, DeviceWishes wishes) implements Message {
        public Surveyed {
            requireNonNull(inventory);
            requireNonNull(wishes);
        }

        boolean offers(NodeInventory.Port port) {
            return inventory.otherPorts().stream()
                    .anyMatch(own -> own.usable() && own.name().equals(port.name()));
        }
    }

    /**
     * Open these ports, and warm up for these tests.
     *
     * @param ports by rail, the name of a port that the rank has listed
     * @param clients the most tests that one port will serve at once
     */
    record Open(Map<Integer, String> ports, List<TestSpec> tests, int clients) implements Message {
        public Open {
            ports = Map.copyOf(ports);
            tests = List.copyOf(tests);
        }
    }

    /**
     * A rank is ready for tests.
     *
     * @param servers by rail, the port number at which it serves them
     * @param problems by rail, why it cannot
     * @param gpus by rail, the GPU that it uses, if any
     */
    record Opened(
            Map<Integer, Integer> servers, Map<Integer, String> problems, Map<Integer, Memory> gpus)
            implements Message {
        public Opened {
            servers = Map.copyOf(servers);
            problems = Map.copyOf(problems);
            gpus = Map.copyOf(gpus);
        }
    }

    /**
     * A test for which a rank is the client.
     *
     * @param address the server's; absent for rank 0's host, whose address each rank knows best
     */
    record Order(TestSpec test, int rail, @Nullable String address, int port) {
        public Order {
            requireNonNull(test);
        }
    }

    /** Connect these tests. */
    record Prepare(List<Order> orders) implements Message {
        public Prepare {
            orders = List.copyOf(orders);
        }
    }

    record Ready() implements Message {}

    record Start() implements Message {}

    /** End the tests now, and answer with {@link Done}. */
    record Stop() implements Message {}

    /**
     * What came of the tests.
     *
     * @param figures in the order of {@link Prepare}
     */
    record Done(List<PairResult> figures) implements Message {
        public Done {
            figures = List.copyOf(figures);
        }
    }

    /** A server saw damage in a test that broke off, which its client may not live to report. */
    record ServedDamage(int rail, PairResult figures) implements Message {
        public ServedDamage {
            requireNonNull(figures);
        }
    }

    /** A rank saw damage in its warm-up, which goes from its port to itself. */
    record WarmUpDamage(int rail, TestSpec test, PairResult figures) implements Message {
        public WarmUpDamage {
            requireNonNull(test);
            requireNonNull(figures);
        }
    }

    record ReadCounters() implements Message {}

    /**
     * The port counters.
     *
     * @param rails what moved on each since the last reading
     */
    record Counters(Map<Integer, Map<String, Long>> rails) implements Message {
        public Counters {
            rails =
                    rails.entrySet().stream()
                            .collect(toMap(Map.Entry::getKey, rail -> Map.copyOf(rail.getValue())));
        }
    }

    /** This rank has had Ctrl-C or TERM. */
    record Leaving() implements Message {}

    /** Rank 0 has written its files. Exit with this status. */
    record Finish(ExitStatus status) implements Message {
        public Finish {
            requireNonNull(status);
        }
    }
}
