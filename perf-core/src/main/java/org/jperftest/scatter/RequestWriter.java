package org.jperftest.scatter;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import org.jperftest.scatter.ScatterList.Piece;
import org.jperftest.verbs.Destination;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.SendRequests;

/** Turns one prepared message into requests, as far as the queue and the bounce pool have room. */
final class RequestWriter {
    private static final int LONGEST_CHAIN = 32;

    /** A long write or read bounces this fraction of the pool per request, so that they overlap. */
    private static final int POOL_SHARES = 4;

    private final SendRequests requests;
    private final int chain;
    private final int pieceLimit;
    private final int readPieceLimit;
    private final int inlineBytes;
    private final int requestBytes;
    private final ScatterList pieces;
    private final BouncePool bounce;
    private final InFlight inFlight;
    private final TemporaryRegistrations registrations;
    private long bouncedBytes;

    private Opcode opcode = Opcode.SEND;
    private long id;
    private boolean signalled;
    private int immediate;
    private long address;
    private int key;

    private boolean busy;
    private int next;
    private long doneOfNext;

    RequestWriter(
            DeviceInfo device,
            QueuePair queuePair,
            int requestBytes,
            ScatterList pieces,
            BouncePool bounce,
            InFlight inFlight,
            TemporaryRegistrations registrations) {
        chain = Math.min(queuePair.spec().sendDepth(), LONGEST_CHAIN);
        requests = queuePair.newSendRequests(chain);
        pieceLimit = queuePair.spec().pieces();
        readPieceLimit = Math.min(pieceLimit, Needs.pieceLimit(device, Opcode.READ));
        inlineBytes = queuePair.inlineBytes();
        this.requestBytes = requestBytes;
        this.pieces = pieces;
        this.bounce = bounce;
        this.inFlight = inFlight;
        this.registrations = registrations;
    }

    void destination(Destination destination) {
        requests.destination(0, destination); // A send is always the first of its chain.
    }

    boolean isBusy() {
        return busy;
    }

    long bouncedBytes() {
        return bouncedBytes;
    }

    void start(Opcode opcode, long id, boolean signalled, int immediate, long address, int key) {
        this.opcode = opcode;
        this.id = id;
        this.signalled = signalled;
        this.immediate = immediate;
        this.address = address;
        this.key = key;
        next = 0;
        doneOfNext = 0;
        if (Needs.isSend(opcode)) {
            gatherSend();
            finish(0, pieces.bytes(), true);
            requests.post(0, 1);
        } else {
            busy = true;
            advance();
        }
    }

    /** Posts more of a write or read, if one is unfinished. */
    void advance() {
        int count = 0;
        while (busy && inFlight.hasRoom()) {
            int bytes = gatherPart(count);
            if (bytes == 0 && pieces.size() > 0) {
                break; // The bounce pool is full.
            }
            busy = next < pieces.size();
            requests.remote(count, address, key);
            address += bytes;
            finish(count, bytes, !busy);
            if (++count == chain) {
                requests.post(0, count);
                count = 0;
            }
        }
        if (count > 0) {
            requests.post(0, count);
        }
    }

    private void gatherSend() {
        long toBounce = 0;
        for (int i = 0; i < pieces.size(); i++) {
            toBounce += pieces.get(i).direct ? 0 : pieces.get(i).length;
        }
        long at = toBounce == 0 ? 0 : bounce.take(toBounce);
        int entries = 0;
        for (int i = 0; i < pieces.size(); entries++) {
            Piece piece = pieces.get(i);
            if (piece.direct) {
                requests.piece(
                        0, entries, requireNonNull(piece.region), piece.offset, (int) piece.length);
                i++;
                continue;
            }
            long run = at;
            for (; i < pieces.size() && !pieces.get(i).direct; i++) {
                piece = pieces.get(i);
                bounce(piece, 0, at, piece.length);
                at += piece.length;
            }
            requests.piece(0, entries, bounce.region(), run, (int) (at - run));
        }
        requests.pieceCount(0, entries);
    }

    /** Fills one request of a write or read, and returns its bytes. */
    private int gatherPart(int request) {
        int limit = opcode == Opcode.READ ? readPieceLimit : pieceLimit;
        int entries = 0;
        int bytes = 0;
        for (; entries < limit && next < pieces.size() && bytes < requestBytes; entries++) {
            Piece piece = pieces.get(next);
            int length;
            if (piece.direct) {
                length = (int) Math.min(piece.length - doneOfNext, requestBytes - bytes);
                requests.piece(
                        request,
                        entries,
                        requireNonNull(piece.region),
                        piece.offset + doneOfNext,
                        length);
                consume(length);
            } else {
                length = unregisteredRun(requestBytes - bytes);
                if (!bounce.hasRoom(length)) {
                    break;
                }
                long at = bounce.take(length);
                requests.piece(request, entries, bounce.region(), at, length);
                bounceRun(at, length);
            }
            bytes += length;
        }
        requests.pieceCount(request, entries);
        return bytes;
    }

    /** How many of the following bytes go into one entry of the bounce pool. */
    private int unregisteredRun(int room) {
        long most = Math.min(room, Math.ceilDiv(bounce.capacity(), POOL_SHARES));
        long run = -doneOfNext;
        for (int i = next; run < most && i < pieces.size() && !pieces.get(i).direct; i++) {
            run += pieces.get(i).length;
        }
        return (int) Math.min(run, most);
    }

    private void bounceRun(long start, int length) {
        for (long at = start; at < start + length; ) {
            Piece piece = pieces.get(next);
            long part = Math.min(piece.length - doneOfNext, start + length - at);
            bounce(piece, doneOfNext, at, part);
            consume(part);
            at += part;
        }
    }

    private void bounce(Piece piece, long from, long at, long length) {
        MemorySegment pool = bounce.region().segment();
        if (opcode == Opcode.READ) {
            inFlight.copyBack(
                    pool.asSlice(at, length), piece.memory.asSlice(piece.offset + from, length));
        } else {
            MemorySegment.copy(piece.memory, piece.offset + from, pool, at, length);
        }
        bouncedBytes += length;
    }

    private void consume(long length) {
        doneOfNext += length;
        if (doneOfNext == pieces.get(next).length) {
            next++;
            doneOfNext = 0;
        }
    }

    private void finish(int request, long bytes, boolean last) {
        if (last) {
            registrations.handOver(inFlight);
        }
        boolean inline = opcode != Opcode.READ && bytes > 0 && bytes <= inlineBytes;
        requests.id(request, id);
        requests.opcode(request, last || opcode == Opcode.READ ? opcode : Opcode.WRITE);
        requests.immediate(request, immediate);
        requests.flags(request, inFlight.add(last && signalled), inline);
    }
}
