import static org.junit.jupiter.api.Assertions.assertEquals;

import org.jperftest.api.Node;
import org.jperftest.api.Outcome;
import org.jperftest.api.TestSpec;
import org.jperftest.result.Measurement;
import org.junit.jupiter.api.Test;

class FabricTest {
    @Test
    void everyWriteArrivesWhole() {
        TestSpec spec = TestSpec.writeBandwidth().size(65536).iterations(2000);
        try (Node node = Node.open()) { // Or Node.open("mlx5_0"). Without RDMA it takes shm0.
            Outcome outcome = node.loopback(spec); // Or node.run(spec, serverAddress).
            outcome.requirePassed(); // Throws with the cause and a remedy.

            Measurement row = outcome.result().results().getFirst();
            assertEquals(2000, row.validation().checked());
            System.out.printf("%.1f Gb/s%n", row.gigabitsPerSecond());
        }
    }
}
