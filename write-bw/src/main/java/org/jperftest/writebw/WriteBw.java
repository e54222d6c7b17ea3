package org.jperftest.writebw;

import org.jperftest.cli.Cli;
import org.jperftest.cli.PerftestCommand;
import org.jperftest.spec.TestKind;

/** {@code java -jar write-bw.jar}: perftest's ib_write_bw, with every message checked. */
public final class WriteBw {
    private WriteBw() {}

    public static void main(String[] args) {
        Cli.main(PerftestCommand.of(TestKind.WRITE_BW), args);
    }
}
