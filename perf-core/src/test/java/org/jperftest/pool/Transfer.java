package org.jperftest.pool;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jperftest.result.Level;
import org.jperftest.result.Tally;

/** A sender's buffer and a receiver's, with a copy between them that a test can spoil. */
final class Transfer {
    final Memory source;
    final Memory target;
    final Stamps sender;
    final Stamps receiver;
    final int bytes;
    private MessageCounters counters = new MessageCounters(0);
    private Tally before = Tally.EMPTY;

    Transfer(int bytes, Level level, long salt) {
        this(new Memory(Slots.strideFor(bytes)), bytes, level, salt);
    }

    /** Receives into memory that may have been used before. */
    Transfer(Memory target, int bytes, Level level, long salt) {
        this.target = target;
        this.bytes = bytes;
        source = new Memory(Slots.strideFor(bytes));
        BodyPattern.NOISE.fill(source.cut(bytes));
        sender = new Stamps(source.cut(bytes), level, BodyPattern.NOISE, salt);
        receiver = new Stamps(target.cut(bytes), level, BodyPattern.NOISE, salt);
        receiver.wipeEach();
    }

    SequenceChecker checker(long first, boolean reliable) {
        counters = new MessageCounters(first);
        before = Tally.EMPTY;
        return new SequenceChecker(receiver, counters, reliable);
    }

    /** Ends the run of the last checker at the sender's count, and returns that run's counts. */
    Tally endRun(SequenceChecker checker, long end) {
        checker.endRun(end);
        Tally now = MessageCounters.snapshot(List.of(counters));
        Tally run = now.since(before);
        before = now;
        counters.beginRun();
        return run;
    }

    void send(long sequence) {
        sendExcept(sequence, 0, 0);
    }

    /** Leaves the receiver's bytes from {@code from} to just before {@code to} as they were. */
    void sendExcept(long sequence, long from, long to) {
        sender.write(0, sequence);
        MemorySegment.copy(source.segment(), 0, target.segment(), 0, from);
        MemorySegment.copy(source.segment(), to, target.segment(), to, bytes - to);
    }
}
