package org.jperftest.recipes.copy;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Set;
import java.util.zip.CRC32C;
import org.jperftest.recipes.IdleWait;
import org.jperftest.recipes.copy.Messages.Offer;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.Opcode;

/**
 * The receiving end. Immediate data announces each chunk. Once the chunk is in its slot, it is
 * verified and written to disk, and a credit tells the sender that the slot is free.
 */
final class FileReceiver {
    private final CopyEnd end;
    private final Mode mode;
    private final ChunkLayout layout;
    private final IncomingFile file;
    private final ChunkQueuePair queuePair;
    private final CRC32C checksum = new CRC32C();
    private final int[] checksumAtSlot;
    private long announced;
    private long landed;
    private long stored;
    private long credited;
    private boolean creditUnderWay;

    FileReceiver(CopyEnd end, Path folder, boolean replace) {
        this.end = end;
        Offer offer = Messages.offer(end.receive());
        mode = offer.mode();
        layout = end.fit(offer.layout());
        file = end.own(new IncomingFile(folder, offer.name(), layout.fileBytes(), replace));
        end.send(Messages.encode(layout));
        queuePair =
                end.createQueuePair(
                        layout, mode == Mode.WRITE ? Set.of(Access.REMOTE_WRITE) : Set.of());
        checksumAtSlot = new int[layout.slots()];
    }

    Copied run() {
        for (int slot = 0; slot < layout.slots(); slot++) {
            postReceive(slot);
        }
        end.send(Messages.encode(queuePair.address()));
        queuePair.connect(Messages.address(end.receive()));
        end.send(Messages.NOTHING); // Ready.
        long start = System.nanoTime();
        DiskWorker disk = end.own(new DiskWorker(this::store));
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
        int sendersSum = Messages.checksum(end.receive());
        while (poll()) {
            // All that was sent is here by now, so a repeat of the last chunk shows.
        }
        if (sendersSum != sum) {
            throw damaged("The file's checksum differs from the sender's");
        }
        file.commit();
        end.send(Messages.NOTHING); // Stored.
        return end.finished(file.target(), mode, queuePair, start, sum);
    }

    private void receiveChunks(DiskWorker disk) {
        IdleWait idleWait = end.idleWait();
        end.report(layout, 0);
        while (stored < layout.chunks()) {
            end.check();
            boolean moved = poll();
            disk.allow(landed);
            for (long done = disk.done(); stored < done; moved = true) {
                postReceive(stored++);
                end.report(layout, stored);
            }
            returnCredit();
            if (!idleWait.withinTimeout(moved)) {
                // The sender gives its checksum only when all its work requests have completed.
                throw announced == stored && end.poll() != null && !poll()
                        ? damaged(name(announced) + " was sent and never arrived")
                        : CopyEnd.stalled(layout, stored, idleWait);
            }
        }
    }

    private void postReceive(long chunk) {
        if (mode == Mode.SEND) {
            queuePair.postChunkReceive(chunk);
        } else {
            queuePair.postEmptyReceive();
        }
    }

    private boolean poll() {
        CompletionQueue completions = queuePair.completions();
        int count = completions.poll();
        for (int i = 0; i < count; i++) {
            completions.requireSuccess(i);
            switch ((int) completions.id(i)) {
                case ChunkQueuePair.RECEIVE -> announce(completions.immediate(i));
                case ChunkQueuePair.CHUNK -> landed++;
                default -> creditUnderWay = false;
            }
        }
        return count > 0;
    }

    private void announce(int sum) {
        if (announced == layout.chunks()) {
            throw damaged(
                    "More chunks arrived than the file's " + announced + ": one was repeated");
        }
        checksumAtSlot[layout.slot(announced)] = sum;
        if (mode == Mode.READ) {
            queuePair.postChunk(Opcode.READ, announced, 0);
        } else {
            landed++;
        }
        announced++;
    }

    private void returnCredit() {
        boolean needed = credited + layout.slots() < layout.chunks();
        if (needed && credited < stored && !creditUnderWay) {
            credited = stored;
            creditUnderWay = true;
            queuePair.sendImmediate(ChunkQueuePair.CREDIT, (int) credited);
        }
    }

    private void store(long chunk) {
        file.append(verify(chunk));
    }

    private ByteBuffer verify(long chunk) {
        ByteBuffer bytes = queuePair.bytesOf(chunk);
        checksum.update(bytes);
        if ((int) checksum.getValue() != checksumAtSlot[layout.slot(chunk)]) {
            throw damaged(name(chunk) + " does not match its checksum");
        }
        return bytes.flip();
    }

    private String name(long chunk) {
        return "Chunk %d of %d, at byte %d,"
                .formatted(chunk + 1, layout.chunks(), layout.bytesBefore(chunk));
    }

    private static Failure damaged(String what) {
        return new Failure(
                ExitStatus.DAMAGED,
                what + ", so no file was stored.",
                "test the adapters and the link with `jperftest write-bw --validate full`.");
    }
}
