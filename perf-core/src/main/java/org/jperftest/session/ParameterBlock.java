package org.jperftest.session;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jperftest.channel.StockChannel;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Plan;
import org.jperftest.spec.Settings;
import org.jperftest.verbs.Opcode;

/**
 * What perftest trades after the preamble from 6.28 on: the flags that both ends must share, the
 * device's attributes, and a mask of mlx5 features. Our mask is empty, which makes stock turn its
 * out-of-order placement off. That needs both ends, and we do not have it.
 */
final class ParameterBlock {
    private static final int BYTES = 320;

    /** A stock that was built without libmlx5 leaves the mask out, and does not announce that. */
    private static final int BYTES_WITHOUT_MASK = 312;

    private static final int IN_ORDER = 68;

    /** max_qp_rd_atom, the only attribute that stock reads. It is in the host's byte order. */
    private static final int READS = 80 + 144;

    private static final int STOCKS_DEFAULT_SECONDS = 5;

    /** A big-endian number, and the flags that set it. */
    private record Field(int offset, int bytes, String flags, long value) {
        Field(int offset, String flags, long value) {
            this(offset, Integer.BYTES, flags, value);
        }

        Field(int offset, String flags, boolean value) {
            this(offset, flags, value ? 1 : 0);
        }

        void putIn(ByteBuffer block) {
            if (bytes == Long.BYTES) {
                block.putLong(offset, value);
            } else {
                block.putInt(offset, (int) value);
            }
        }

        long in(ByteBuffer block) {
            return bytes == Long.BYTES ? block.getLong(offset) : block.getInt(offset);
        }
    }

    private final List<Field> fields;
    private final int reads;

    /**
     * This end's.
     *
     * @param overRdmaCm whether the side channel is a control queue pair
     * @param reads how many reads the device lets a peer have outstanding
     */
    ParameterBlock(Settings test, Plan plan, int largestSize, boolean overRdmaCm, int reads) {
        this.reads = reads;
        boolean endless = test.get(Flags.INFINITE);
        boolean hasDuration = test.has(Flags.DURATION);
        int transport =
                switch (plan.transport()) {
                    case RC -> 0;
                    case UC -> 1;
                    case UD -> 2;
                };
        int verb =
                switch (plan.opcode()) {
                    case SEND -> 0;
                    case SEND_WITH_IMMEDIATE -> 1;
                    case WRITE -> 2;
                    case WRITE_WITH_IMMEDIATE -> 3;
                    case READ -> 4;
                    case COMPARE_AND_SWAP, FETCH_AND_ADD -> 5;
                };
        long seconds = hasDuration ? test.get(Flags.DURATION).toSeconds() : STOCKS_DEFAULT_SECONDS;
        fields =
                List.of(
                        new Field(
                                0,
                                "-a or --run_infinitely",
                                endless ? 2 : test.get(Flags.ALL_SIZES) ? 1 : 0),
                        new Field(4, "-c", transport),
                        new Field(8, "the operation", verb),
                        new Field(12, "bandwidth or latency", !plan.kind().isLatency()),
                        new Field(16, "-A", plan.opcode() == Opcode.FETCH_AND_ADD),
                        new Field(20, "-D", test.isTimed()),
                        new Field(24, "--report_gbits", !test.get(Flags.GIGABITS)),
                        new Field(32, Long.BYTES, "-s", largestSize),
                        new Field(
                                40, Long.BYTES, "-n", hasDuration ? 0 : test.get(Flags.ITERATIONS)),
                        new Field(48, "--aes_xts", false),
                        new Field(52, "-q", test.get(Flags.QUEUE_PAIRS)),
                        new Field(56, "-D", seconds),
                        new Field(60, "-R or -z", overRdmaCm),
                        new Field(IN_ORDER, "--no_enhanced_reorder", test.get(Flags.IN_ORDER)),
                        new Field(72, "--sig_offload", false),
                        // Padding in 6.28, which its compiler zeroes.
                        new Field(76, "--data_validation", false));
    }

    /** Throws where stock ends too: if any field differs. */
    void exchange(StockChannel channel) {
        var mine = ByteBuffer.allocate(BYTES);
        fields.forEach(field -> field.putIn(mine));
        mine.duplicate().order(ByteOrder.nativeOrder()).putInt(READS, reads);
        if (channel.isClient()) {
            channel.write(mine.array());
        }
        var theirs = ByteBuffer.wrap(channel.read(BYTES_WITHOUT_MASK, BYTES));
        if (!channel.isClient()) {
            // We place in order with or without that flag, so a server can agree to either.
            mine.putInt(IN_ORDER, theirs.getInt(IN_ORDER));
            channel.write(Arrays.copyOf(mine.array(), theirs.capacity()));
        } else if (theirs.capacity() < BYTES) {
            throw Failure.unsupported(
                    "The server is a perftest built without libmlx5, which cannot read the"
                            + " parameters of a client that has it, nor ours.",
                    "make jperftest the server, or build perftest with rdma-core's mlx5 headers.");
        }
        String differences =
                fields.stream()
                        .filter(field -> field.in(mine) != field.in(theirs))
                        .map(Field::flags)
                        .distinct()
                        .collect(Collectors.joining(", "));
        if (!differences.isEmpty()) {
            throw Failure.usage(
                    "The two ends were given different tests: " + differences + ".",
                    "with a stock peer, give both ends the same tool and flags.");
        }
    }
}
