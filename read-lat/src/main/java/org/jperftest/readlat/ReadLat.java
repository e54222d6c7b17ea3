package org.jperftest.readlat;

import org.jperftest.cli.Cli;
import org.jperftest.cli.PerftestCommand;
import org.jperftest.spec.TestKind;

/** {@code java -jar read-lat.jar}: perftest's ib_read_lat, with every message checked. */
public final class ReadLat {
    private ReadLat() {}

    public static void main(String[] args) {
        Cli.main(PerftestCommand.of(TestKind.READ_LAT), args);
    }
}
