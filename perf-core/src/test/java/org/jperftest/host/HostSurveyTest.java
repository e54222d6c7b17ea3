package org.jperftest.host;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jperftest.result.Adapter;
import org.jperftest.testing.Adapters;
import org.jperftest.verbs.PortInfo.LinkLayer;
import org.jperftest.verbs.PortInfo.State;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The readers of sysfs and /proc, against a folder of the same shape. */
class HostSurveyTest {
    @TempDir Path sysfs;

    @Test
    void anAdapterCarriesItsPortGidLimitsAndSlot() throws IOException {
        write("current_link_speed", "16.0 GT/s PCIe");
        write("current_link_width", "16");
        write("numa_node", "1");
        Adapter adapter =
                HostSurvey.adapter(
                        Adapters.adapter("mlx5_0"),
                        Adapters.port(2, State.ACTIVE, LinkLayer.ETHERNET, 1024),
                        Adapters.MLX5_GIDS.get(3),
                        PcieSlot.read(sysfs));
        assertThat(adapter)
                .isEqualTo(
                        new Adapter(
                                "mlx5_0",
                                false,
                                "22.36.1010",
                                2,
                                "ACTIVE",
                                "Ethernet",
                                100,
                                1024,
                                5,
                                "192.0.2.1",
                                "RoCE v2",
                                adapter.limits(),
                                "16.0 GT/s x16",
                                1,
                                0x02c9,
                                4125,
                                "000000000000abcd",
                                null));
        assertThat(adapter.limits())
                .contains(
                        entry("max_sge", 30L),
                        entry("max_sge_rd", 29L),
                        entry("max_qp_rd_atom", 16L),
                        entry("max_msg_sz", 1L << 30),
                        entry("max_mr_size", Long.MAX_VALUE));
    }

    @Test
    void readsTheSpeedAsOlderKernelsWriteIt() throws IOException {
        write("max_link_speed", "8 GT/s");
        write("max_link_width", "8");
        assertThat(PcieSlot.read(sysfs).bestLink()).isEqualTo(new PcieSlot.Link(8, 8));
    }

    @Test
    void theSlowestLinkAboveTheAdapterCounts() throws IOException {
        // A root port, two switches of two ports each, and the adapter.
        String path = "devices/pci0000:00";
        int[] lanes = {1, 8, 16, 16, 16, 16};
        for (int bus = 0; bus < lanes.length; bus++) {
            path += "/0000:0" + bus + ":00.0";
            write(path + "/current_link_speed", "32.0 GT/s PCIe");
            write(path + "/current_link_width", "" + lanes[bus]);
        }
        Path function = Files.createSymbolicLink(sysfs.resolve("device"), Path.of(path));
        assertThat(PcieSlot.read(function))
                .isEqualTo(new PcieSlot(new PcieSlot.Link(32, 8), "0000:01:00.0", null, null));
        write("devices/pci0000:00/0000:00:00.0/0000:01:00.0/current_link_width", "16");
        assertThat(PcieSlot.read(function))
                .isEqualTo(new PcieSlot(new PcieSlot.Link(32, 16), null, null, null));
    }

    @Test
    void aLinkLosesItsLineCoding() {
        assertThat(new PcieSlot.Link(5, 8).gigabitsPerSecond()).isCloseTo(32, within(0.1));
        assertThat(new PcieSlot.Link(8, 16).gigabitsPerSecond()).isCloseTo(126, within(0.1));
    }

    @Test
    void aVirtualFunctionHasNoLinkOrNode() throws IOException {
        write("current_link_speed", "Unknown");
        write("current_link_width", "0");
        write("max_link_speed", "16.0 GT/s PCIe");
        write("max_link_width", "255");
        write("numa_node", "-1");
        assertThat(PcieSlot.read(sysfs)).isEqualTo(new PcieSlot(null, null, null, null));
    }

    @Test
    void namesTheProcessorOrElseTheArchitecture() throws IOException {
        write("cpuinfo", "processor\t: 0\nmodel\t\t: 85\nmodel name\t: Example CPU @ 2.5GHz");
        assertThat(HostSurvey.cpu(sysfs.resolve("cpuinfo"))).isEqualTo("Example CPU @ 2.5GHz");
        assertThat(HostSurvey.cpu(sysfs.resolve("none"))).isEqualTo(System.getProperty("os.arch"));
    }

    @Test
    void onlyCountersThatChangedAreReported() throws IOException {
        write("counters/port_xmit_data", "9223372036854775800");
        write("counters/symbol_error", "3");
        write("counters/port_xmit_wait", "N/A (no PMA)");
        write("hw_counters/rcvd_rnr_err", "1");
        write("hw_counters/lifespan", "10");
        PortCounters before = PortCounters.read(sysfs);
        write("counters/port_xmit_data", "9223372036854775900");
        write("hw_counters/rcvd_rnr_err", "8");
        write("hw_counters/lifespan", "20");
        write("hw_counters/enabled_later", "5");

        assertThat(PortCounters.read(sysfs).changeSince(before))
                .containsExactly(
                        entry("counters/port_xmit_data", 100L),
                        entry("hw_counters/rcvd_rnr_err", 7L));
        assertThat(before.has("counters/symbol_error")).isTrue();
        assertThat(before.has("counters/port_xmit_wait")).isFalse();
    }

    @Test
    void aDeviceWithoutSysfsHasNoCounters() {
        PortCounters counters = PortCounters.read("shm0", 1);
        assertThat(counters.has("counters/port_xmit_data")).isFalse();
        assertThat(counters.changeSince(counters)).isEmpty();
    }

    private void write(String name, String value) throws IOException {
        Path file = sysfs.resolve(name);
        Files.createDirectories(requireNonNull(file.getParent()));
        Files.writeString(file, value + "\n");
    }
}
