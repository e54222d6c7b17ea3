package org.jperftest.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jperftest.result.Failure;
import org.junit.jupiter.api.Test;

/** A shell stands in for the JVM. */
class ChildJvmTest {
    private final List<String> said = new CopyOnWriteArrayList<>();

    private ChildJvm started(String trap) {
        String script = trap + "; echo ready >&2; while :; do read -r _; done";
        var child = new ChildJvm(new ProcessBuilder("bash", "-c", script), said::add);
        assertThat(child.await(() -> said.contains("ready"))).isFalse();
        return child;
    }

    @Test
    void aStoppedChildStillGivesItsVerdict() {
        try (var child = started("trap 'echo damaged >&2; exit 3' TERM")) {
            assertThat(child.stop()).isEqualTo(3);
            assertThat(said).containsExactly("ready", "damaged");
        }
    }

    @Test
    void aChildThatIgnoresTheSignalIsKilled() {
        try (var child = started("trap '' TERM")) {
            child.interrupt();
            assertThat(child.endWithin(Duration.ofMillis(50))).isEqualTo(128 + 9);
        }
    }

    @Test
    void aMissingJavaIsExplained() {
        assertThatThrownBy(() -> new ChildJvm(new ProcessBuilder("/nonexistent/java"), said::add))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("Cannot start a new JVM");
    }
}
