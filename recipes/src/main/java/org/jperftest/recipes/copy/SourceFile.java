package org.jperftest.recipes.copy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem.Kind;
import org.jperftest.verbs.Resource;

/** The file being sent, which must not change meanwhile. */
final class SourceFile implements Resource {
    private final Path path;
    private final FileTime modified;
    private final long size;
    private final FileChannel channel;

    SourceFile(Path path) {
        this.path = path;
        if (!Files.isRegularFile(path) || !Files.isReadable(path)) {
            String why =
                    !Files.exists(path)
                            ? "it does not exist"
                            : Files.isRegularFile(path)
                                    ? "permission denied"
                                    : "it is not a regular file";
            throw Failure.usage(
                    "Cannot send " + path + ": " + why + ".",
                    "name one readable file; pack a folder with tar first.");
        }
        IncomingFile.requirePlainName(name());
        try {
            modified = Files.getLastModifiedTime(path);
            size = Files.size(path);
            channel = FileChannel.open(path);
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    Path path() {
        return path;
    }

    String name() {
        return String.valueOf(path.getFileName());
    }

    long size() {
        return size;
    }

    /** Fills the buffer with the next bytes. */
    void read(ByteBuffer chunk) {
        try {
            while (chunk.hasRemaining()) {
                if (channel.read(chunk) < 0) {
                    throw changed();
                }
            }
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** After the last chunk: throws unless what was read is the file as it stands. */
    void requireUnchanged() {
        try {
            if (channel.read(ByteBuffer.allocate(1)) >= 0
                    || !Files.getLastModifiedTime(path).equals(modified)) {
                throw changed();
            }
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    private Failure changed() {
        return Failure.broken(
                path + " changed while it was being sent.",
                "send it again once nothing writes to it.");
    }

    private Failure unreadable(IOException e) {
        return Failure.of(
                Kind.OUTPUT,
                "Cannot read " + path + ". " + Failure.of(e).problem().cause(),
                "check the file and its disk.");
    }
}
