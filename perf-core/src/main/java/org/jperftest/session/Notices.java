package org.jperftest.session;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jperftest.result.Depths;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flag.Trait;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Observer;
import org.jperftest.spec.Plan;
import org.jperftest.spec.Settings;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.Memlock;
import org.jperftest.verbs.PortInfo;
import org.jperftest.verbs.Remedies;

/** What a test says when it does not run exactly as its flags ask. */
final class Notices {
    private final Observer observer;
    private final List<String> all = new ArrayList<>();
    private final Set<Object> topics = new HashSet<>();

    Notices(Observer observer) {
        this.observer = observer;
    }

    void add(String text) {
        all.add(text);
        observer.notice(text);
    }

    /** Says it only for the first row that it holds for. */
    void addOnce(Object topic, String text) {
        if (topics.add(topic)) {
            add(text);
        }
    }

    List<String> all() {
        return List.copyOf(all);
    }

    /** On the flags that another overrides. */
    void addOverridden(Settings test, Plan plan) {
        if (test.has(Flags.ITERATIONS) && test.isTimed()) {
            add(
                    "-n has no effect: "
                            + (plan.run().endless() ? "--run_infinitely" : "-D")
                            + " sets the length of the run.");
        }
        if (plan.run().cpuLoad() && !test.isTimed()) {
            add("--cpu_util is rough without -D: the kernel counts in steps of 10 ms.");
        }
        if (test.usesGpu() && plan.kind().isPingPong() && !test.has(Flags.INLINE)) {
            add("A message on a GPU cannot be posted inline, so the inline size is 0.");
        }
        if (test.has(Flags.SIZE) && test.get(Flags.ALL_SIZES)) {
            add("-s has no effect: -a runs every size.");
        }
    }

    /** On what the chosen device and port do to the test. */
    void addOfPath(Settings test, LocalPath path) {
        DeviceInfo device = path.device().info();
        List<Flag<?>> overruled =
                Flags.all().stream()
                        .filter(flag -> test.has(flag) && flag.is(Trait.CHOSEN_BY_CM))
                        .toList();
        if (test.get(Flags.RDMA_CM) && !overruled.isEmpty()) {
            add("With -R, rdma_cm chooses the path, so these have no effect: " + overruled + ".");
        }
        if (device.name().equals(Devices.SHARED_MEMORY) && !test.has(Flags.DEVICE)) {
            add(Remedies.HERE.sharedMemoryNotice());
        }
        for (Flag<?> flag : test.given()) {
            if (path.gid() == null && flag.is(Trait.NEEDS_GID)) {
                add(flag + " has no effect without a GID (-x).");
            }
        }
        if (test.has(Flags.DESTINATION_LID)
                && path.port().linkLayer() != PortInfo.LinkLayer.INFINIBAND) {
            add("--dlid has an effect only on InfiniBand.");
        }
        if (test.has(Flags.HOP_LIMIT) && path.port().linkLayer() == PortInfo.LinkLayer.ETHERNET) {
            add("On RoCE the kernel replaces --hop_limit with that of the IP route.");
        }
        if (device.efa()
                && !test.kind().isLatency()
                && test.has(Flags.CQ_MOD)
                && test.get(Flags.CQ_MOD) > 1) {
            addOnce(
                    Flags.CQ_MOD,
                    device.name()
                            + " takes only signalled sends, so --cq-mod is 1, not "
                            + test.get(Flags.CQ_MOD)
                            + ".");
        }
        if (!test.get(Flags.RDMA_CM)) {
            addIfLess(test, Flags.MTU, device.name(), path.mtu());
        }
    }

    void addIfLess(Settings test, Flag<Integer> flag, String device, int granted) {
        if (test.has(flag) && granted < test.get(flag)) {
            add(device + " allows " + flag + " " + granted + ", not " + test.get(flag) + ".");
        }
    }

    /** On the depths that a row ran with. */
    void addOfDepths(Settings test, Plan plan, long messageBytes, Depths depths) {
        String at = "At " + messageBytes + " bytes ";
        // A queue need not be deeper than the run is long.
        long longest = plan.run().messages();
        if (depths.shrunk()) {
            addOnce(
                    Flags.POOL_MEMORY,
                    at
                            + "the pools hold fewer slots than the depths ask for: tx-depth "
                            + depths.txDepth()
                            + ", rx-depth "
                            + depths.rxDepth()
                            + ". Raise --pool-memory for more"
                            + (Memlock.limit().isPresent()
                                    ? ", and " + Remedies.HERE.raiseMemlock()
                                    : "")
                            + ".");
        } else if (plan.usesCredits()
                && depths.txDepth() == depths.rxDepth()
                && depths.txDepth() < Math.min(test.get(Flags.TX_DEPTH), longest)) {
            addOnce(
                    Flags.TX_DEPTH,
                    at
                            + "the tx-depth is "
                            + depths.txDepth()
                            + ", not "
                            + test.get(Flags.TX_DEPTH)
                            + ": the target's ring has no more slots. Raise -r for more.");
        }
        List<Flag<Integer>> flags =
                List.of(Flags.CQ_MOD, Flags.POST_LIST, Flags.RECEIVE_POST_LIST, Flags.ANNOUNCE);
        int[] used = {
            depths.cqMod(),
            depths.postList(),
            depths.recvPostList(),
            requireNonNullElse(depths.announce(), Integer.MAX_VALUE)
        };
        for (int i = 0; i < used.length; i++) {
            Flag<Integer> flag = flags.get(i);
            if (test.has(flag)
                    && !flag.isIdleIn(plan.kind())
                    && used[i] < Math.min(test.get(flag), longest)) {
                addOnce(
                        flag,
                        at
                                + flag
                                + " is "
                                + used[i]
                                + ", not "
                                + test.get(flag)
                                + ": the queues are too short for more.");
            }
        }
    }
}
