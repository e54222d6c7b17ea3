package org.jperftest.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NetworkInterfacesTest {
    @TempDir Path sysfs;

    @Test
    void aVlanOnABondLeadsToTheInterfacesBelowIt() throws IOException {
        for (String folder :
                List.of("bond0.7/lower_bond0", "bond0/lower_ens1np0", "bond0/lower_ens2np0")) {
            Files.createDirectories(sysfs.resolve("class/net", folder));
        }
        assertThat(NetworkInterfaces.physical(sysfs, "mlx5_bond_0", 1, List.of("bond0.7")))
                .containsExactly("ens1np0", "ens2np0");
    }

    @Test
    void eachPortOfAnAdapterHasItsOwn() throws IOException {
        for (int port = 0; port < 2; port++) {
            Path net =
                    Files.createDirectories(
                            sysfs.resolve("class/infiniband/mlx4_0/device/net/ib" + port));
            Files.writeString(net.resolve("dev_port"), port + "\n");
        }
        assertThat(NetworkInterfaces.physical(sysfs, "mlx4_0", 2, List.of()))
                .containsExactly("ib1");
    }
}
