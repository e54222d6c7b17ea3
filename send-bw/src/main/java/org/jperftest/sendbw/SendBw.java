package org.jperftest.sendbw;

import org.jperftest.cli.Cli;
import org.jperftest.cli.PerftestCommand;
import org.jperftest.spec.TestKind;

/** {@code java -jar send-bw.jar}: perftest's ib_send_bw, with every message checked. */
public final class SendBw {
    private SendBw() {}

    public static void main(String[] args) {
        Cli.main(PerftestCommand.of(TestKind.SEND_BW), args);
    }
}
