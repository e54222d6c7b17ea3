package org.jperftest.recipes.copy;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Set;
import java.util.zip.CRC32C;
import org.jperftest.connect.ExitStatus;
import org.jperftest.connect.Failure;
import org.jperftest.recipes.Patience;
import org.jperftest.recipes.copy.Messages.Offer;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.Opcode;
import org.jspecify.annotations.Nullable;

/** The receiving end. A chunk is announced, lands in its slot, is stored, and earns a credit. */
final class Receiver {
    private final Session session;
    private final Mode mode;
    private final Plan plan;
    private final IncomingFile file;
    private final Pipe pipe;
    private final CRC32C checksum = new CRC32C();
    private final int[] checksumAtSlot;
    private long announced;
    private long landed;
    private long stored;
    private long credited;
    private boolean creditUnderWay;

    /** The sender gives the file's checksum only when all its work requests have completed. */
    private byte @Nullable [] lastMessage;

    Receiver(Session session, Path folder, boolean replace) {
        this.session = session;
        Offer offer = Messages.offer(session.hear());
        mode = offer.mode();
        plan = session.fit(offer.plan());
        file = session.own(new IncomingFile(folder, offer.name(), plan.fileBytes(), replace));
        session.tell(Messages.encode(plan));
        pipe = session.openPipe(plan, mode == Mode.WRITE ? Set.of(Access.REMOTE_WRITE) : Set.of());
        checksumAtSlot = new int[plan.slots()];
    }

    Copied run() {
        for (int slot = 0; slot < plan.slots(); slot++) {
            expect(slot);
        }
        session.tell(Messages.encode(pipe.address()));
        pipe.connect(Messages.address(session.hear()));
        session.tell(Messages.NOTHING); // Ready.
        long start = System.nanoTime();
        DiskWorker disk = session.own(new DiskWorker(this::store));
        try {
            receiveChunks(disk);
        } catch (RuntimeException e) {
            // A failing adapter damages data first and drops the link next. Damage is the verdict.
            disk.close();
            for (long chunk = disk.done(); chunk < landed; chunk++) {
                verify(chunk);
            }
            throw e;
        }
        int sum = (int) checksum.getValue();
        int sendersSum = Messages.checksum(lastMessage == null ? session.hear() : lastMessage);
        while (poll()) {
            // All that was sent is here by now, so a repeat of the last chunk shows.
        }
        if (sendersSum != sum) {
            throw damaged("The file's checksum differs from the sender's");
        }
        file.commit();
        session.tell(Messages.NOTHING); // Stored.
        return session.finished(file.target(), mode, pipe, start, sum);
    }

    private void receiveChunks(DiskWorker disk) {
        Patience patience = session.patience();
        session.report(plan, 0);
        while (stored < plan.chunks()) {
            session.check();
            boolean moved = poll();
            disk.allow(landed);
            for (long done = disk.done(); stored < done; moved = true) {
                expect(stored++);
                session.report(plan, stored);
            }
            returnCredit();
            if (!patience.lasts(moved)) {
                lastMessage = lastMessage == null ? session.heard() : lastMessage;
                // This process may itself have been stopped since it last polled.
                if (!patience.lasts(poll())) {
                    throw announced == stored && lastMessage != null
                            ? damaged(name(announced) + " was sent and never arrived")
                            : Session.stalled(plan, stored, patience);
                }
            }
        }
    }

    private void expect(long chunk) {
        if (mode == Mode.SEND) {
            pipe.expectChunk(chunk);
        } else {
            pipe.expectWord();
        }
    }

    private boolean poll() {
        CompletionQueue completions = pipe.completions();
        int count = completions.poll();
        for (int i = 0; i < count; i++) {
            completions.requireSuccess(i);
            switch ((int) completions.id(i)) {
                case Pipe.RECEIVE -> announce(completions.immediate(i));
                case Pipe.CHUNK -> landed++;
                default -> creditUnderWay = false;
            }
        }
        return count > 0;
    }

    private void announce(int sum) {
        if (announced == plan.chunks()) {
            throw damaged(
                    "More chunks arrived than the file's " + announced + ": one was repeated");
        }
        checksumAtSlot[plan.slot(announced)] = sum;
        if (mode == Mode.READ) {
            pipe.move(Opcode.READ, announced, 0);
        } else {
            landed++;
        }
        announced++;
    }

    private void returnCredit() {
        boolean needed = credited + plan.slots() < plan.chunks();
        if (needed && credited < stored && !creditUnderWay) {
            credited = stored;
            creditUnderWay = true;
            pipe.say(Pipe.CREDIT, (int) credited);
        }
    }

    private void store(long chunk) {
        file.append(verify(chunk));
    }

    private ByteBuffer verify(long chunk) {
        ByteBuffer bytes = pipe.bytesOf(chunk);
        checksum.update(bytes);
        if ((int) checksum.getValue() != checksumAtSlot[plan.slot(chunk)]) {
            throw damaged(name(chunk) + " does not match its checksum");
        }
        return bytes.flip();
    }

    private String name(long chunk) {
        return "Chunk %d of %d, at byte %d,"
                .formatted(chunk + 1, plan.chunks(), plan.bytesBefore(chunk));
    }

    private static Failure damaged(String what) {
        return new Failure(
                ExitStatus.DAMAGED,
                what + ", so no file was stored.",
                "test the adapters and the link with `jperftest write-bw --validate full`.");
    }
}
