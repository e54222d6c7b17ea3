package org.jperftest.recipes.copy;

import java.nio.ByteBuffer;
import java.util.Set;
import java.util.zip.CRC32C;
import org.jperftest.recipes.Patience;
import org.jperftest.recipes.copy.Messages.Offer;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.Opcode;

/**
 * The sending end. Each chunk's immediate data is the checksum of the file up to its end, so a
 * chunk that is damaged, stale, missing or repeated shows at once. A slot is filled again only
 * after the receiver has stored its chunk and returned a credit.
 */
final class Sender {
    private final Session session;
    private final SourceFile source;
    private final Mode mode;
    private final Plan plan;
    private final Pipe pipe;
    private final CRC32C checksum = new CRC32C();
    private final int[] checksumAtSlot;
    private long posted;
    private long completed;
    private long credited;

    Sender(Session session, SourceFile source, Mode mode, int chunkBytes) {
        this.session = session;
        this.source = source;
        this.mode = mode;
        Plan offered = session.fit(new Plan(source.size(), chunkBytes, Plan.MOST_SLOTS));
        session.tell(Messages.encode(new Offer(mode, offered, source.name())));
        plan = Messages.agreed(session.hear(), offered);
        pipe = session.openPipe(plan, mode == Mode.READ ? Set.of(Access.REMOTE_READ) : Set.of());
        checksumAtSlot = new int[plan.slots()];
    }

    Copied run() {
        for (int slot = 0; slot < plan.slots(); slot++) {
            pipe.expectWord();
        }
        pipe.connect(Messages.address(session.hear()));
        session.tell(Messages.encode(pipe.address()));
        session.hear(); // Ready.
        long start = System.nanoTime();
        sendChunks(session.own(new DiskWorker(this::fill)));
        source.requireUnchanged();
        session.tell(Messages.encodeChecksum((int) checksum.getValue()));
        session.hearEventually(); // Stored.
        return session.finished(source.path(), mode, pipe, start, (int) checksum.getValue());
    }

    private void sendChunks(DiskWorker disk) {
        Patience patience = session.patience();
        session.report(plan, 0);
        while (completed < plan.chunks()) {
            session.check();
            disk.allow(Math.min(plan.chunks(), Math.min(credited, completed) + plan.slots()));
            long filled = disk.done();
            boolean moved = posted < filled;
            while (posted < filled) {
                post(posted++);
            }
            // The second poll is for a process that was itself stopped just after the first.
            if (!patience.lasts(poll() || moved) && !patience.lasts(poll())) {
                throw Session.stalled(plan, credited, patience);
            }
        }
    }

    private void fill(long chunk) {
        ByteBuffer bytes = pipe.bytesOf(chunk);
        source.read(bytes);
        checksum.update(bytes.flip());
        checksumAtSlot[plan.slot(chunk)] = (int) checksum.getValue();
    }

    private void post(long chunk) {
        int sum = checksumAtSlot[plan.slot(chunk)];
        switch (mode) {
            case SEND -> pipe.move(Opcode.SEND_WITH_IMMEDIATE, chunk, sum);
            case WRITE -> pipe.move(Opcode.WRITE_WITH_IMMEDIATE, chunk, sum);
            case READ -> pipe.say(Pipe.CHUNK, sum);
        }
    }

    private boolean poll() {
        CompletionQueue completions = pipe.completions();
        int count = completions.poll();
        for (int i = 0; i < count; i++) {
            completions.requireSuccess(i);
            if (completions.id(i) == Pipe.CHUNK) {
                session.report(plan, ++completed);
            } else {
                // A credit is the low half of the number of chunks stored.
                credited += completions.immediate(i) - (int) credited;
                pipe.expectWord();
            }
        }
        return count > 0;
    }
}
