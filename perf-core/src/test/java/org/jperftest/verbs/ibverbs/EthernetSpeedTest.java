package org.jperftest.verbs.ibverbs;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EthernetSpeedTest {
    private static final String PORT = "class/infiniband/bnxt_re0/ports/1";

    @TempDir Path sysfs;

    @ParameterizedTest
    @CsvSource({"200000, 200", "2500, 2.5", "-1,", "4294967295,", "0,"})
    void itIsTheInterfacesIfThatKnowsIt(String megabits, Double gigabits) throws IOException {
        write(PORT + "/gid_attrs/ndevs/4", "eth0");
        write("class/net/eth0/speed", megabits);
        assertThat(speed()).isEqualTo(Optional.ofNullable(gigabits));
    }

    @Test
    void aVlanOnABondHasTheRateOfOneLink() throws IOException {
        write(PORT + "/gid_attrs/ndevs/0", "bond0.7");
        write("class/net/bond0.7/speed", "100000");
        write("class/net/bond0.7/lower_bond0/speed", "100000");
        write("class/net/bond0.7/lower_bond0/lower_eth0/speed", "50000");
        write("class/net/bond0.7/lower_bond0/lower_eth1/speed", "50000");
        assertThat(speed()).contains(50.0);
    }

    private Optional<Double> speed() {
        return EthernetSpeed.of(sysfs.resolve(PORT), 8);
    }

    private void write(String name, String value) throws IOException {
        Path file = sysfs.resolve(name);
        Files.createDirectories(requireNonNull(file.getParent()));
        Files.writeString(file, value + "\n");
    }
}
