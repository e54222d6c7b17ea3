package org.jperftest.report;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jperftest.result.Depths;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Plan;
import org.jperftest.spec.Settings;
import org.jperftest.spec.Setup;
import org.jperftest.spec.TestKind.Operation;
import org.jperftest.verbs.QueuePairAddress;

/** perftest's title, settings and addresses, character for character. */
public record Banner(Setup setup) {
    public static final String RULE = "-".repeat(87);
    public static final String WAITING =
            "\n"
                    + "*".repeat(36)
                    + "\n* Waiting for client to connect... *\n"
                    + "*".repeat(36)
                    + "\n";

    /**
     * One setting.
     *
     * @param key its name in perftest's JSON
     * @param joined whether it shares the line of the one before
     */
    record Item(String label, String key, Object value, String unit, boolean joined) {}

    String title() {
        Plan plan = setup.plan();
        Settings test = setup.settings();
        String operation =
                switch (plan.kind().operation()) {
                    case SEND -> test.get(Flags.SEND_WITH_IMMEDIATE) ? "Send_imm" : "Send";
                    case WRITE ->
                            test.get(Flags.WRITE_WITH_IMMEDIATE) ? "RDMA_Write_imm" : "RDMA_Write";
                    case READ -> "RDMA_Read";
                    case ATOMIC -> "Atomic " + test.get(Flags.ATOMIC_TYPE);
                };
        return operation
                + (test.get(Flags.BIDIRECTIONAL) ? " Bidirectional" : "")
                + (test.get(Flags.POST_LIST) > 1 ? " Post List" : "")
                + (plan.kind().isLatency() ? " Latency Test" : " BW Test");
    }

    List<Item> items() {
        Plan plan = setup.plan();
        Settings test = setup.settings();
        Depths depths = setup.depths();
        boolean latency = plan.kind().isLatency();
        boolean relaxed = plan.memory().relaxedOrdering();
        var items = new ArrayList<Item>();
        items.add(item("Dual-port", "Dual_port", "OFF"));
        items.add(joined("Device", "Device", setup.device().name()));
        items.add(item("Number of qps", "Number_of_qps", test.get(Flags.QUEUE_PAIRS)));
        items.add(joined("Transport type", "Transport_type", setup.device().iwarp() ? "IW" : "IB"));
        items.add(item("Connection type", "Connection_type", plan.transport().name()));
        items.add(joined("Using SRQ", "Using_SRQ", onOff(test.get(Flags.SHARED_RECEIVES))));
        items.add(item("PCIe relax order", "PCIe_relax_order", onOff(relaxed)));
        items.add(item("ibv_wr* API", "ibv_wr_API", "OFF"));
        // Stock shows an end only the depth of its first role, although a ping-pong has both.
        boolean first = test.get(Flags.BIDIRECTIONAL) || plan.client() != test.get(Flags.REVERSED);
        if (first) {
            items.add(item("TX depth", "TX_depth", latency ? 1 : depths.txDepth()));
        }
        if (test.get(Flags.POST_LIST) > 1) {
            items.add(item("Post List", "Post_List", depths.postList()));
        }
        if (test.has(Flags.RECEIVE_POST_LIST)) {
            items.add(item("Recv Post List", "Recv_Post_List", depths.recvPostList()));
        }
        if (plan.operation() == Operation.SEND && (!first || test.get(Flags.BIDIRECTIONAL))) {
            items.add(item("RX depth", "RX_depth", depths.rxDepth()));
        }
        if (!latency) {
            items.add(item("CQ Moderation", "CQ_Moderation", depths.cqMod()));
        }
        addPath(items);
        return items;
    }

    private void addPath(List<Item> items) {
        Plan plan = setup.plan();
        Settings test = setup.settings();

        items.add(inBytes("Mtu", "Mtu", setup.mtu()));
        items.add(
                item(
                        "Link type",
                        "Link_type",
                        switch (setup.port().linkLayer()) {
                            case ETHERNET -> "Ethernet";
                            case INFINIBAND -> "IB";
                            case UNSPECIFIED -> "Unspecified";
                        }));
        if (setup.gid() != null) {
            items.add(item("GID index", "GID_index", setup.gid().index()));
        }
        if (plan.kind().fetches()) {
            items.add(item("Outstand reads", "Outstand_reads", setup.reads()));
        } else {
            items.add(inBytes("Max inline data", "Max_inline_data", setup.inlineBytes()));
        }
        items.add(item("rdma_cm QPs\t ", "rdma_cm_QPs", onOff(test.get(Flags.RDMA_CM))));
        items.add(
                item("Data ex. method", "Data_ex_method", setup.overCm() ? "rdma_cm" : "Ethernet"));
        if (test.has(Flags.TYPE_OF_SERVICE)) {
            items.add(joined("TOS", "TOS", test.get(Flags.TYPE_OF_SERVICE)));
        }
    }

    public String text() {
        var text = new StringBuilder(RULE + "\n" + " ".repeat(20) + title());
        for (Item item : items()) {
            String format =
                    item.joined()
                            ? "\t\t%-15s: "
                            : item.label().contains("\t") ? "\n %s: " : "\n %-16s: ";
            text.append(format.formatted(item.label())).append(item.value()).append(item.unit());
        }
        text.append("\n" + RULE + "\n");
        setup.local().forEach(key -> text.append(address("local", key)));
        setup.remote().forEach(key -> text.append(address("remote", key)));
        return text + RULE + "\n";
    }

    private String address(String side, QueuePairAddress key) {
        Operation operation = setup.plan().kind().operation();
        String line = " " + side + " address: LID " + hex(key.lid(), 4);
        line += " QPN " + hex(key.queuePair(), 6) + " PSN " + hex(key.psn(), 6);
        if (operation == Operation.READ && !setup.overCm()) {
            line += " OUT " + hex(key.reads(), 4);
        }
        if ((operation == Operation.READ || operation == Operation.WRITE) && !setup.overCm()) {
            line += " RKey " + hex(Integer.toUnsignedLong(key.remoteKey()), 8);
            line += " VAddr " + hex(key.address(), 16);
        }
        if (setup.gid() != null) {
            var gid = new StringJoiner(":", "\n GID: ", "");
            for (byte part : key.gid().bytes()) {
                gid.add("%02d".formatted(Byte.toUnsignedInt(part)));
            }
            line += gid;
        }
        return line + "\n";
    }

    /** C's {@code %#0Nx}, which leaves the 0x off a zero. */
    private static String hex(long value, int width) {
        return value == 0 ? "0".repeat(width) : ("%#0" + width + "x").formatted(value);
    }

    private static Item item(String label, String key, Object value) {
        return new Item(label, key, value, "", false);
    }

    private static Item joined(String label, String key, Object value) {
        return new Item(label, key, value, "", true);
    }

    private static Item inBytes(String label, String key, Object value) {
        return new Item(label, key, value, "[B]", false);
    }

    private static String onOff(boolean on) {
        return on ? "ON" : "OFF";
    }
}
