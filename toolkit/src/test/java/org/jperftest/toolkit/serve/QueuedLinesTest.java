package org.jperftest.toolkit.serve;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class QueuedLinesTest {
    @Test
    void aReaderThatComesLateGetsTheNewestLinesAndTheCountOfTheRest() {
        var stuck = new CompletableFuture<Void>();
        var reads = new CompletableFuture<Void>();
        var text =
                new StringWriter() {
                    @Override
                    public void flush() {
                        stuck.complete(null);
                        reads.join();
                    }
                };
        try (var lines = new QueuedLines(new PrintWriter(text), () -> {})) {
            lines.add("first");
            stuck.join();
            for (int i = 0; i < 6; i++) {
                lines.add(String.valueOf(i).repeat(QueuedLines.MOST_CHARS / 4));
            }
            reads.complete(null);
        }
        assertThat(text.toString().lines().map(line -> line.substring(0, 5)))
                .containsExactly("first", "2 lin", "22222", "33333", "44444", "55555");
    }
}
