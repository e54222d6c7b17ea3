package org.jperftest.recipes.copy;

import java.nio.ByteBuffer;
import java.util.Set;
import java.util.zip.CRC32C;
import org.jperftest.channel.Longs;
import org.jperftest.recipes.IdleWait;
import org.jperftest.recipes.copy.Messages.Offer;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.Opcode;

/**
 * The sending end. Each chunk's immediate data is the checksum of the file up to its end, so a
 * chunk that is damaged, stale, missing or repeated shows at once. A slot is filled again only
 * after the receiver has stored its chunk and returned a credit.
 */
final class FileSender {
    private final CopyEnd end;
    private final SourceFile source;
    private final Mode mode;
    private final ChunkLayout layout;
    private final ChunkQueuePair queuePair;
    private final CRC32C checksum = new CRC32C();
    private final int[] checksumAtSlot;
    private long posted;
    private long completed;
    private long credited;

    FileSender(CopyEnd end, SourceFile source, Mode mode, int chunkBytes) {
        this.end = end;
        this.source = source;
        this.mode = mode;
        ChunkLayout offered =
                end.fit(new ChunkLayout(source.size(), chunkBytes, ChunkLayout.MOST_SLOTS));
        end.send(Messages.encode(new Offer(mode, offered, source.name())));
        layout = Messages.agreed(end.receive(), offered);
        queuePair =
                end.createQueuePair(
                        layout, mode == Mode.READ ? Set.of(Access.REMOTE_READ) : Set.of());
        checksumAtSlot = new int[layout.slots()];
    }

    Copied run() {
        for (int slot = 0; slot < layout.slots(); slot++) {
            queuePair.postEmptyReceive();
        }
        queuePair.connect(Messages.address(end.receive()));
        end.send(Messages.encode(queuePair.address()));
        end.receive(); // Ready.
        long start = System.nanoTime();
        sendChunks(end.own(new DiskWorker(this::fill)));
        source.requireUnchanged();
        end.send(Longs.encode(checksum.getValue()));
        end.receiveAfterSync(layout.fileBytes()); // Stored.
        return end.finished(source.path(), mode, queuePair, start, (int) checksum.getValue());
    }

    private void sendChunks(DiskWorker disk) {
        IdleWait idleWait = end.idleWait();
        end.report(layout, 0);
        while (completed < layout.chunks()) {
            end.check();
            disk.allow(Math.min(layout.chunks(), Math.min(credited, completed) + layout.slots()));
            long filled = disk.done();
            boolean moved = posted < filled;
            while (posted < filled) {
                post(posted++);
            }
            if (!idleWait.withinTimeout(poll() || moved)) {
                throw CopyEnd.stalled(layout, credited, idleWait);
            }
        }
    }

    private void fill(long chunk) {
        ByteBuffer bytes = queuePair.bytesOf(chunk);
        source.read(bytes);
        checksum.update(bytes.flip());
        checksumAtSlot[layout.slot(chunk)] = (int) checksum.getValue();
    }

    private void post(long chunk) {
        int sum = checksumAtSlot[layout.slot(chunk)];
        switch (mode) {
            case SEND -> queuePair.postChunk(Opcode.SEND_WITH_IMMEDIATE, chunk, sum);
            case WRITE -> queuePair.postChunk(Opcode.WRITE_WITH_IMMEDIATE, chunk, sum);
            case READ -> queuePair.sendImmediate(ChunkQueuePair.CHUNK, sum);
        }
    }

    private boolean poll() {
        CompletionQueue completions = queuePair.completions();
        int count = completions.poll();
        for (int i = 0; i < count; i++) {
            completions.requireSuccess(i);
            if (completions.id(i) == ChunkQueuePair.CHUNK) {
                end.report(layout, ++completed);
            } else {
                // A credit is the low half of the number of chunks stored.
                credited += completions.immediate(i) - (int) credited;
                queuePair.postEmptyReceive();
            }
        }
        return count > 0;
    }
}
