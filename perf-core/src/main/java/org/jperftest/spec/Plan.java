package org.jperftest.spec;

import org.jperftest.result.Level;
import org.jperftest.spec.TestKind.Operation;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.Transport;

/**
 * One end's part in a test, as plain values. It is all that the engine knows of the flags, which
 * are resolved into it once.
 */
public record Plan(
        TestKind kind,
        boolean client,
        boolean reversed,
        boolean bidirectional,
        Transport transport,
        Opcode opcode,
        Level validation,
        PeerTraits peerTraits,
        QueueOptions queues,
        MemoryOptions memory,
        PathOptions path,
        RunOptions run) {
    /**
     * What the other end's program does, as far as this end must differ for it.
     *
     * @param stamps whether its messages carry counters, so that they can be validated
     * @param tradesCounts whether each run starts on both ends together and ends with the sender's
     *     count. Otherwise each end goes by its own flags and clock, and a size's runs are one
     *     stream
     * @param statesDepths whether it says how many slots its ring has
     * @param calibratesClock whether it is busy for 0.2 s after its last handshake
     * @param usesSharedMemory whether it can run on shm0
     * @param minRnrTimer the code of the pause after an RNR NAK: 1 is 0.01 ms, and 12 is 0.64 ms
     */
    public record PeerTraits(
            boolean stamps,
            boolean tradesCounts,
            boolean statesDepths,
            boolean calibratesClock,
            boolean usesSharedMemory,
            int minRnrTimer) {
        public static final PeerTraits JPERFTEST = new PeerTraits(true, true, true, false, true, 1);
        public static final PeerTraits PERFTEST =
                new PeerTraits(false, false, false, true, false, 12);
    }

    /** From settings that {@link Rules#effective} has returned. */
    public static Plan of(Settings test, boolean client, PeerTraits peer) {
        return new Plan(
                test.kind(),
                client,
                test.get(Flags.REVERSED),
                test.get(Flags.BIDIRECTIONAL),
                test.get(Flags.CONNECTION),
                opcode(test),
                test.get(Flags.VALIDATE),
                peer,
                QueueOptions.of(test),
                MemoryOptions.of(test),
                PathOptions.of(test),
                RunOptions.of(test, peer));
    }

    /** A stream of validated writes gets its immediate data write by write, as announcements. */
    private static Opcode opcode(Settings test) {
        return switch (test.kind().operation()) {
            case SEND ->
                    test.get(Flags.SEND_WITH_IMMEDIATE) ? Opcode.SEND_WITH_IMMEDIATE : Opcode.SEND;
            case WRITE ->
                    test.get(Flags.WRITE_WITH_IMMEDIATE)
                                    && (test.get(Flags.VALIDATE) == Level.OFF
                                            || test.kind().isLatency())
                            ? Opcode.WRITE_WITH_IMMEDIATE
                            : Opcode.WRITE;
            case READ -> Opcode.READ;
            case ATOMIC ->
                    test.get(Flags.ATOMIC_TYPE) == Flags.AtomicType.FETCH_AND_ADD
                            ? Opcode.FETCH_AND_ADD
                            : Opcode.COMPARE_AND_SWAP;
        };
    }

    /** The other end's part, as far as it follows from this one's. */
    public Plan peer() {
        return new Plan(
                kind,
                !client,
                reversed,
                bidirectional,
                transport,
                opcode,
                validation,
                peerTraits,
                queues,
                memory,
                path,
                run);
    }

    /** The same, once the peer has said that its pools lie on a GPU. */
    public Plan facingGpu() {
        return new Plan(
                kind,
                client,
                reversed,
                bidirectional,
                transport,
                opcode,
                validation,
                peerTraits,
                queues,
                memory.facingGpu(),
                path,
                run);
    }

    /**
     * Whether this end stamps and checks through copies, because the CPU cannot reach its pools.
     */
    public boolean copiesSlots() {
        return memory.gpu() != null && validates();
    }

    /** Whether a ping-pong learns of each validated write from its immediate data. */
    public boolean announcesEachWrite() {
        return opcode == Opcode.WRITE_WITH_IMMEDIATE && validates();
    }

    /** What the loops do. Unchecked writes that each take a receive run as sends. */
    public Operation operation() {
        return opcode == Opcode.WRITE_WITH_IMMEDIATE && !validates()
                ? Operation.SEND
                : kind.operation();
    }

    public boolean validates() {
        return validation != Level.OFF;
    }

    /** Whether arrivals are counted: by their stamps, or else by their receive CQEs. */
    public boolean countsMessages() {
        return validates() || operation() == Operation.SEND;
    }

    /** Whether this end starts the traffic. In write-lat, as in stock, that is the server. */
    public boolean leads() {
        boolean first = client != reversed;
        return bidirectional || first != (kind == TestKind.WRITE_LAT);
    }

    /** Whether this end posts the test's operation. */
    public boolean posts() {
        return leads() || kind.isPingPong();
    }

    /** Whether the peer posts it, to memory or receives of this end. */
    public boolean isTarget() {
        return peer().posts();
    }

    /** Whether writes are announced and credited. */
    public boolean usesCredits() {
        return kind == TestKind.WRITE_BW && validates();
    }

    /** Whether this end takes the peer's messages one by one, other than as answers to its own. */
    public boolean receives() {
        return peer().leads()
                && (operation() == Operation.SEND || usesCredits() || kind.isPingPong());
    }

    /** Whether messages may be lost, and one of the two ends counts those that arrive. */
    public boolean countsArrivals() {
        return peerTraits.tradesCounts()
                && !transport.isReliable()
                && !kind.isLatency()
                && (receives() || peer().receives());
    }

    /** Whether this end has nothing to do while the peer runs. */
    public boolean isPassive() {
        return !posts() && !receives();
    }

    /** {@code client} or {@code server}. */
    public String role() {
        return client ? "client" : "server";
    }
}
