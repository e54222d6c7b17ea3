package org.jperftest.lab.perftest;

import org.jperftest.lab.harness.Program;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A real port goes down under a run. It is a port of its own, so that rxe0 keeps its GID table. */
@Tag("rxe")
class PortDownTest {
    @Test
    void theEventIsNamedAsTheCause() {
        Program.shell(
                "ip link add lab9 up type dummy && ip addr add 198.51.100.1/24 dev lab9 && rdma"
                        + " link add rxe9 type rxe netdev lab9");
        int port = Ports.free();
        End end = End.ours("write-bw", "-d rxe9 -s 512 -t 4 --run_infinitely -D 1 --timeout 5");
        try (Running server = end.serve(port);
                Running client = end.connect(port, "127.0.0.1")) {
            client.awaitRows(1);
            Program.shell("ip link set lab9 down && ip addr flush dev lab9");
            new Pair(server.await(), client.await())
                    .expect(1)
                    .client()
                    .explains("Port 1 of rxe9 went down");
        } finally {
            Program.shell("rdma link delete rxe9; ip link delete lab9");
        }
    }
}
